import { createHash } from 'node:crypto';
import path from 'node:path';
import { execa } from 'execa';
import type { Home } from '../../system/home.ts';
import { builtFile } from '../../system/installation.ts';

export type Role = 'hub' | 'node';

export interface Service {
  role: Role;
  /** Differs for each home. */
  name: string;
  command: string[];
  env: Record<string, string>;
  /** For what it prints, where the manager keeps no journal. */
  output: string;
}

/** systemd or launchd, for one service of this user. */
export interface Manager {
  file: string;
  text: string;
  /** The command that shows what the service has printed. */
  logs: string;
  /** Throws if this user has no such manager. */
  probe(): Promise<void>;
  /** Gives what its user should know. */
  start(): Promise<string[]>;
  /** It does not come back by itself. */
  stop(): Promise<void>;
  /** After the file has gone. */
  forget(): Promise<void>;
}

/** Seconds. Outlasts a hub's grace for work in flight. */
export const STOP_TIMEOUT = 30;

/** Where programs and their settings are. No secret, and nothing that ends with this login. */
const KEPT =
  /^(PATH|LANG|LC_ALL|XDG_(CONFIG|DATA|CACHE|STATE)_HOME|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|GH_(HOST|CONFIG_DIR)|MUSTER_(NATS_SERVER|NOTIFY_HOSTS)|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME|OPENCODE_CONFIG)$/;
const USED_BY_NODES =
  /^((ANTHROPIC|CLAUDE_CODE|CODEX|OPENAI|GEMINI|GOOGLE|OPENCODE|OPENROUTER|DEEPSEEK|ZHIPU|GH|GITHUB)_\w*(KEY|TOKEN|BASE_URL)|CLAUDE_CODE_USE_\w+|SSH_AUTH_SOCK|DOCKER_HOST)$/;

/** Names of variables that a node in this shell would use, and its service will lack. */
export const variablesLeftOut = (): string[] =>
  Object.keys(process.env).filter((name) => USED_BY_NODES.test(name));

export function serviceOf(home: Home, role: Role, words: string[] = []): Service {
  const kept = Object.entries(process.env).filter(([name, value]) => value && KEPT.test(name));
  return {
    role,
    name: `muster-${role}-${createHash('sha256').update(home.root).digest('hex').slice(0, 8)}`,
    command: [process.execPath, builtFile('muster.js'), '--home', home.root, ...words],
    env: Object.fromEntries(kept) as Service['env'],
    output: path.join(home.root, role, 'service.log'),
  };
}

export async function run(program: string, ...words: string[]): Promise<void> {
  const { failed, stderr, shortMessage } = await execa(program, words, { reject: false, stdin: 'ignore' });
  if (failed) throw new Error(`\`${[program, ...words].join(' ')}\` failed: ${stderr || shortMessage}`);
}

export const succeeds = (work: Promise<void>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );
