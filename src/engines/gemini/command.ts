import type { ConfinedCommand } from '../../system/confined.ts';
import type { Launch } from '../cli.ts';
import type { Owner } from '../engine.ts';
import { NotInstalled } from '../failure.ts';
import { findCommand, locateProgram, type Program } from '../install.ts';
import { serversOf, STATE_MOUNT } from '../session.ts';
import { OFFLINE } from '../wire.ts';
import type { GeminiSignIn } from './sign-in.ts';

/** It would start itself a second time, only to raise Node's memory limit. */
export const ENV = { GEMINI_CLI_NO_RELAUNCH: '1', NO_BROWSER: 'true' };

/** Gemini 2.5 takes a budget of tokens for thinking, and later models take a level. */
export const BUDGETS: Record<string, number> = { low: 1024, medium: 8192, high: 24_576 };

/**
 * An untrusted folder gets no MCP tools, and a trusted one's settings can run commands. `--skip-trust` leaves
 * them out only while a cache of ten seconds lasts, so the CLI's own process is kept from finding them.
 */
const HIDE_SETTINGS = String.raw`
const fs = require('node:fs');
const { existsSync } = fs;
const isHidden = (file) => /\/\.gemini\/(settings\.json|\.env)$/.test(file) && !file.startsWith(process.env.GEMINI_CLI_HOME + '/');
fs.existsSync = (file) => !isHidden(String(file)) && existsSync(file);
require('node:module').syncBuiltinESMExports();
`;

export function locateGemini(owner: Owner): Program {
  const found = findCommand('gemini', owner);
  if (!found) throw new NotInstalled('Gemini CLI was not found. Run `npm install -g @google/gemini-cli`.');
  return locateProgram(found, [], owner);
}

export const probeCommand = (program: Program): ConfinedCommand => ({
  ...program,
  args: [...program.args, '--acp'],
  env: { ...ENV, ...OFFLINE },
});

function thinking(effort: string) {
  const override = (model: string, thinkingConfig: object) => ({
    match: { model },
    modelConfig: { generateContentConfig: { thinkingConfig } },
  });
  return [
    override('chat-base-2.5', { thinkingBudget: BUDGETS[effort] }),
    override('chat-base-3', { thinkingLevel: effort.toUpperCase() }),
  ];
}

export function sessionFiles({ setup, signIn }: Launch<GeminiSignIn>): Record<string, string> {
  const { hasFiles, effort } = setup;
  const settings = {
    security: { auth: { selectedType: signIn.method } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    context: { fileName: ['GEMINI.md', 'AGENTS.md'] },
    advanced: { ignoreLocalEnv: true },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    // A repository's agents can name MCP commands.
    experimental: { enableAgents: false },
    // An empty `core` registers none of its own tools, and would deny those of MCP servers too.
    tools: hasFiles
      ? { shell: { inactivityTimeout: 3600, enableInteractiveShell: false } }
      : { core: [], allowed: ['*'] },
    ...(effort && { modelConfigs: { customOverrides: thinking(effort) } }),
  };
  return { '.gemini/settings.json': JSON.stringify(settings), 'hide-settings.cjs': HIDE_SETTINGS };
}

export function sessionCommand({ program, signIn, setup, modelUrl }: Launch<GeminiSignIn>): ConfinedCommand {
  const model = setup.model ?? signIn.model;
  const isScript = program.args.length > 0;
  return {
    ...program,
    args: [
      ...(isScript ? ['--require', `${STATE_MOUNT}/hide-settings.cjs`] : []),
      ...program.args,
      '--acp',
      '--skip-trust',
      // The sandbox is the guard.
      '--approval-mode=yolo',
      ...serversOf(setup).map(({ name }) => `--allowed-mcp-server-names=${name}`),
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      ...ENV,
      ...signIn.sessionEnv,
      ...(signIn.upstream && { GOOGLE_GEMINI_BASE_URL: modelUrl, CODE_ASSIST_ENDPOINT: modelUrl }),
      GEMINI_CLI_HOME: STATE_MOUNT,
    },
  };
}
