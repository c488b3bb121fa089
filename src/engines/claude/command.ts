import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { ConfinedCommand } from '../../system/confined.ts';
import type { Launch } from '../cli.ts';
import type { Owner } from '../engine.ts';
import { NotInstalled } from '../failure.ts';
import { findCommand, locateProgram, readOnly, type Program } from '../install.ts';
import { NOWHERE, PLACEHOLDER, type SignIn } from '../model/sign-in.ts';
import { foldersDownTo, serversOf, STATE_MOUNT } from '../session.ts';
import { OFFLINE } from '../wire.ts';

const FILE_TOOLS = 'Bash,Read,Edit,Write,Glob,Grep,NotebookEdit,Agent,TaskCreate,TaskUpdate,TaskList';

/** JSON lines in and out, with no settings: a repository's could run hooks, start servers and redirect the model. */
export const HEADLESS = [
  '--print',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--setting-sources=',
  '--settings={"disableAllHooks":true}',
  '--strict-mcp-config',
];

const ARGS = [
  ...HEADLESS,
  '--include-partial-messages',
  '--thinking-display=summarized',
  // Otherwise a resumed session keeps its old guide.
  '--system-prompt-snapshot=off',
  // The sandbox is the guard.
  '--permission-mode=bypassPermissions',
];

const ENV = {
  IS_SANDBOX: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  // A background command would start a turn of its own after the session was taken to be idle.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // So a long build has to run in the foreground.
  BASH_DEFAULT_TIMEOUT_MS: String(10 * 60_000),
  BASH_MAX_TIMEOUT_MS: String(60 * 60_000),
  CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
};

export function locateClaude(owner: Owner): Program {
  const found = findCommand('claude', owner);
  if (!found)
    throw new NotInstalled('Claude Code was not found. Run `npm install -g @anthropic-ai/claude-code`.');
  // npm's package is a launcher or, if its install script did not run, a stub. The binary is a package too.
  const launcher = /^.*\/@anthropic-ai\/claude-code(?=\/)/.exec(realpathSync(found))?.[0];
  const binary = `claude-code-${process.platform}-${process.arch}/claude`;
  const places = launcher ? [`node_modules/@anthropic-ai/${binary}`, `../${binary}`] : [];
  const native = places.map((place) => path.join(launcher ?? '', place)).find((file) => existsSync(file));
  return native ? { command: native, args: [], mounts: [readOnly(native)] } : locateProgram(found, [], owner);
}

export function probeCommand(program: Program, signIn: SignIn): ConfinedCommand {
  const sessionEnv = signIn.exposes ? { ANTHROPIC_API_KEY: PLACEHOLDER } : signIn.sessionEnv;
  const env = { ...ENV, ...OFFLINE, ...sessionEnv, ANTHROPIC_BASE_URL: NOWHERE };
  return { ...program, args: [...program.args, ...ARGS, '--tools='], env };
}

/** Lets a CLAUDE.md import files outside the working folder, which the CLI would want a person to approve. */
export function firstState(cwd: string): Record<string, string> {
  const approved = foldersDownTo(cwd).map(
    (folder) => [folder, { hasClaudeMdExternalIncludesApproved: true }] as const,
  );
  return { '.claude.json': JSON.stringify({ projects: Object.fromEntries(approved) }) };
}

export function sessionCommand({ program, signIn, setup, modelUrl }: Launch<SignIn>): ConfinedCommand {
  const { hasFiles, cwd, resume, model, effort } = setup;
  // The CLI expands the variable, which keeps the token out of the process list.
  const headers = { Authorization: 'Bearer ${MUSTER_TOKEN}' };
  const mcpServers = Object.fromEntries(
    serversOf(setup).map(({ name, url }) => [name, { type: 'http', url, headers, alwaysLoad: true }]),
  );
  const chosen = Object.entries({ resume, model, effort }).filter(([, value]) => value);
  return {
    ...program,
    args: [
      ...program.args,
      ...ARGS,
      `--mcp-config=${JSON.stringify({ mcpServers })}`,
      `--tools=${hasFiles ? FILE_TOOLS : ''}`,
      // Without the repository's settings, the CLI reads CLAUDE.md and rules only from added folders.
      ...(hasFiles ? foldersDownTo(cwd) : []).map((folder) => `--add-dir=${folder}`),
      ...chosen.map(([name, value]) => `--${name}=${value}`),
    ],
    env: {
      ...ENV,
      ...signIn.sessionEnv,
      ...(signIn.upstream && { ANTHROPIC_BASE_URL: modelUrl }),
      CLAUDE_CONFIG_DIR: STATE_MOUNT,
      MUSTER_TOKEN: setup.tools.token,
    },
  };
}
