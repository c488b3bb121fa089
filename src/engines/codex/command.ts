import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { ConfinedCommand } from '../../system/confined.ts';
import type { Launch } from '../cli.ts';
import type { Owner } from '../engine.ts';
import { NotInstalled } from '../failure.ts';
import { findCommand, locateProgram, type Program, readOnly } from '../install.ts';
import { NOWHERE, PLACEHOLDER } from '../model/sign-in.ts';
import { foldersDownTo, serversOf, STATE_MOUNT } from '../session.ts';
import { OFFLINE } from '../wire.ts';
import type { CodexSignIn } from './sign-in.ts';

type Setting = string | boolean | { [name: string]: Setting };

const toml = (value: Setting): string =>
  typeof value === 'object'
    ? `{${Object.entries(value)
        .map(([name, each]) => `${toml(name)}=${toml(each)}`)
        .join(',')}}`
    : JSON.stringify(value);

const off = (...names: string[]) => Object.fromEntries(names.map((name) => [name, false]));

/** It calls nothing but the model, runs no hook, and starts no turn of its own. */
const QUIET = off(
  'analytics.enabled',
  'features.plugins',
  'features.apps',
  'features.hooks',
  'features.goals',
  'features.image_generation',
  'features.api_key_model_discovery',
  'features.enable_request_compression',
  'features.unbounded_connection_retries',
  'tools.experimental_request_user_input.enabled',
  'skills.bundled.enabled',
  'skills.include_instructions',
);
const NO_FILES = off('features.shell_tool', 'features.view_image', 'agents.enabled');

export const appServer = ({ args }: Program, settings: Record<string, Setting> = {}) => [
  ...args,
  'app-server',
  ...Object.entries({ ...QUIET, ...settings }).map(([name, value]) => `--config=${name}=${toml(value)}`),
];

export function locateCodex(owner: Owner): Program {
  const found = findCommand('codex', owner);
  if (!found) throw new NotInstalled('Codex was not found. Run `npm install -g @openai/codex`.');
  const file = realpathSync(found);
  // npm's package is a launcher. The binary and its helpers are a package too, laid out as the installer's is.
  const launcher = /^.*\/@openai\/codex(?=\/)/.exec(file)?.[0];
  const vendor = `codex-${process.platform}-${process.arch}/vendor`;
  const vendors = launcher ? [`${launcher}/node_modules/@openai/${vendor}`, `${launcher}/../${vendor}`] : [];
  const root = vendors
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((target) => path.join(folder, target)))
    .concat(path.join(file, '../..'))
    .find((folder) => existsSync(path.join(folder, 'codex-package.json')));
  if (!root) return locateProgram(found, [], owner);
  return { command: path.join(root, 'bin/codex'), args: [], mounts: [readOnly(root)] };
}

const provider = (url: string) => ({
  model_provider: 'muster',
  'model_providers.muster': { name: 'muster', base_url: url, wire_api: 'responses', env_key: 'MUSTER_KEY' },
});

export const probeCommand = (program: Program): ConfinedCommand => ({
  ...program,
  args: appServer(program, provider(NOWHERE)),
  env: { ...OFFLINE, MUSTER_KEY: PLACEHOLDER },
});

export function sessionCommand({ program, setup, modelUrl }: Launch<CodexSignIn>): ConfinedCommand {
  const server = (name: string, url: string) => ({
    url,
    bearer_token_env_var: 'MUSTER_TOKEN',
    default_tools_approval_mode: 'approve',
    required: name === 'muster',
  });
  const untrusted = { trust_level: 'untrusted' };
  const settings = {
    ...provider(modelUrl),
    ...(!setup.hasFiles && NO_FILES),
    mcp_servers: Object.fromEntries(serversOf(setup).map(({ name, url }) => [name, server(name, url)])),
    // Otherwise it trusts the folder by itself, and runs the commands of the repository's settings.
    projects: Object.fromEntries(foldersDownTo(setup.cwd).map((folder) => [folder, untrusted])),
    'tools.update_plan.enabled': true,
    web_search: 'disabled',
    // The sandbox has already chosen the variables.
    'shell_environment_policy.ignore_default_excludes': true,
    allow_login_shell: false,
  };
  return {
    ...program,
    args: appServer(program, settings),
    env: { CODEX_HOME: STATE_MOUNT, MUSTER_KEY: PLACEHOLDER, MUSTER_TOKEN: setup.tools.token },
  };
}
