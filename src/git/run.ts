import { spawn } from 'node:child_process';
import { Readable } from 'node:stream';
import { endWithThisProcess } from './reaper.ts';
import { withoutCredentials } from './url.ts';

export class GitError extends Error {
  override name = 'GitError';
}

/** Where git runs, and with which configuration. */
export interface Git {
  dir: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export type Config = readonly (readonly [key: string, value: string])[];

interface RunOptions {
  input?: string | Buffer | Readable;
  timeoutMs?: number;
  /** Exit codes that are answers, not failures. */
  accept?: readonly number[];
}

const TIMEOUT_MS = 30 * 60_000;

// The variables of git's own that say how to reach a remote or where configuration is. The others
// (GIT_DIR, GIT_INDEX_FILE…) would point a node started from a hook at the wrong repository.
const INHERITED = /^GIT_(SSH|SSL_|HTTP_|PROXY_|CONFIG_|EXEC_PATH|ALLOW_PROTOCOL|AUTHOR_[NE])/;

/** The owner's environment, in which git never prompts and speaks English. */
export function quietEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !name.startsWith('GIT_') || INHERITED.test(name));
  return {
    ...Object.fromEntries(kept),
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
    GIT_NO_REPLACE_OBJECTS: '1',
  };
}

/** Adds configuration through the environment, which no process list shows. */
export function withConfig(git: Git, config: Config): Git {
  const env = { ...git.env };
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of config) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...git, env: { ...env, GIT_CONFIG_COUNT: String(count) } };
}

/** The same place without the owner's and the system's configuration. */
export function unconfigured(git: Git): Git {
  const none = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };
  return { ...git, env: { ...git.env, ...none, GIT_CONFIG_PARAMETERS: undefined } };
}

/** What git prints, as it comes. Leaving the loop early ends the process. */
export async function* stream(git: Git, args: readonly string[], options: RunOptions = {}) {
  const { input, timeoutMs = TIMEOUT_MS, accept = [] } = options;
  git.signal?.throwIfAborted();
  // In a session of its own, ssh has no terminal to ask on, and one signal reaches git's helpers too.
  const child = spawn('git', ['-C', git.dir, ...args], {
    env: git.env,
    detached: true,
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  });
  if (child.pid) child.on('close', endWithThisProcess(child.pid));
  let failure: string | undefined;
  let running = true;
  const closed = new Promise<number | null>((resolve) => {
    child.on('error', (error) => (failure = `git could not be started (${error.message})`));
    child.on('close', (code) => {
      running = false;
      resolve(code);
    });
  });
  const stop = () => {
    try {
      if (running && child.pid) process.kill(-child.pid, 'SIGTERM');
    } catch {
      // It ended in the meantime.
    }
  };
  const timer = setTimeout(() => {
    failure = `no answer within ${timeoutMs / 1000} s`;
    stop();
  }, timeoutMs);
  git.signal?.addEventListener('abort', stop);
  // Git may exit without reading its input; its exit code says why.
  child.stdin?.on('error', () => {});
  if (child.stdin && input instanceof Readable) {
    input.on('error', (error) => {
      failure = error.message;
      stop();
    });
    input.pipe(child.stdin);
  } else child.stdin?.end(input);
  const complaints: Buffer[] = [];
  child.stderr?.on('data', (chunk: Buffer) => complaints.push(chunk));
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    const code = await closed;
    git.signal?.throwIfAborted();
    if (failure) throw new GitError(failure);
    if (code !== 0 && !accept.includes(code ?? -1))
      throw new GitError(summary(Buffer.concat(complaints).toString()));
  } finally {
    clearTimeout(timer);
    git.signal?.removeEventListener('abort', stop);
    if (input instanceof Readable) input.destroy();
    stop();
  }
}

export async function bytes(git: Git, args: readonly string[], options?: RunOptions): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of stream(git, args, options)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export async function run(git: Git, args: readonly string[], options?: RunOptions): Promise<string> {
  return (await bytes(git, args, options)).toString().replace(/\n$/, '');
}

/** For `.catch`: a failure of git becomes a value, and anything else is thrown on. */
export function gitFailure(error: unknown): GitError {
  if (error instanceof GitError) return error;
  throw error;
}

/** Git's complaints as one short line that a card can show. */
export function summary(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() && !/^(hint:|To )/.test(line));
  const words = lines.slice(0, 4).map((line) => line.replace(/^(fatal|error): /, '').trim());
  return withoutCredentials(words.join(' ')).slice(0, 400).replace(/\.$/, '') || 'git failed';
}

export const records = (output: string, separator = '\n'): string[] =>
  output.split(separator).filter(Boolean);
