import path from 'node:path';
import type { ConfinedCommand } from '../../system/confined.ts';
import type { Launch } from '../cli.ts';
import type { Owner } from '../engine.ts';
import { NotInstalled } from '../failure.ts';
import { findCommand, locateProgram, type Program } from '../install.ts';
import { PLACEHOLDER } from '../model/sign-in.ts';
import { foldersDownTo, serversOf, STATE_MOUNT } from '../session.ts';
import { OFFLINE } from '../wire.ts';
import type { OpenCodeSignIn } from './sign-in.ts';

const ENV = {
  // A repository's settings could start commands and redirect the model.
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: '1',
  OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(10 * 60_000),
};

export function locateOpenCode(owner: Owner): Program {
  const found = findCommand('opencode', owner, '.opencode/bin');
  if (!found) throw new NotInstalled('OpenCode was not found. Run `npm install -g opencode-ai`.');
  return locateProgram(found, [], owner);
}

export const probeCommand = (program: Program): ConfinedCommand => ({
  ...program,
  args: [...program.args, 'acp', '--pure'],
  env: { ...ENV, ...OFFLINE },
});

export const sessionFiles = ({ setup }: Launch<OpenCodeSignIn>): Record<string, string> => ({
  'config/opencode/AGENTS.md': setup.guide,
  // Otherwise it downloads its library for plugins at each start.
  'config/opencode/node_modules/.keep': '',
  'config/opencode/package-lock.json': '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
});

export function sessionCommand({
  program,
  signIn,
  setup,
  modelUrl,
}: Launch<OpenCodeSignIn>): ConfinedCommand {
  const { provider, model, definition, version = '' } = signIn;
  // It leaves these out together with the repository's settings.
  const instructions = (setup.hasFiles ? foldersDownTo(setup.cwd) : []).flatMap((folder) =>
    ['AGENTS.md', 'CLAUDE.md'].map((name) => path.join(folder, name)),
  );
  const relayed = { ...definition, options: { baseURL: modelUrl + version, apiKey: PLACEHOLDER } };
  const served = serversOf(setup).map(({ name }) => [`${name}_*`, 'allow'] as const);
  const config = {
    model,
    enabled_providers: [provider],
    provider: { [provider]: signIn.upstream ? relayed : definition },
    instructions,
    // The sandbox is the guard.
    permission: setup.hasFiles
      ? { '*': 'allow', question: 'deny' }
      : { '*': 'deny', ...Object.fromEntries(served) },
    agent: { title: { disable: true } },
    share: 'disabled',
    snapshot: false,
  };
  return {
    ...probeCommand(program),
    env: {
      ...ENV,
      ...signIn.sessionEnv,
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      OPENCODE_DB: `${STATE_MOUNT}/opencode.db`,
      XDG_CONFIG_HOME: `${STATE_MOUNT}/config`,
      // It serves its own API on loopback.
      OPENCODE_SERVER_PASSWORD: setup.tools.token,
    },
  };
}
