// The owner's own OpenCode files.

import path from 'node:path';
import { z } from 'zod';
import type { Owner } from '../engine.ts';
import { readConfig, readText } from '../model/sign-in.ts';

const Text = z.string().optional();

const Entry = z.looseObject({
  type: z.string(),
  key: Text,
  access: Text,
  refresh: Text,
  expires: z.number().optional(),
  accountId: Text,
  enterpriseUrl: Text,
});
export type Entry = z.infer<typeof Entry>;

const Provider = z.object({
  npm: Text,
  api: Text,
  options: z
    .looseObject({ baseURL: Text, apiKey: Text, headers: z.record(z.string(), z.string()).optional() })
    .optional(),
  models: z.record(z.string(), z.looseObject({})).optional(),
});
export type Provider = z.infer<typeof Provider>;

const Config = z.object({
  model: Text,
  provider: z.record(z.string(), Provider).optional(),
  enabled_providers: z.array(z.string()).optional(),
  disabled_providers: z.array(z.string()).optional(),
});
const Recent = z.object({
  recent: z.array(z.object({ providerID: z.string(), modelID: z.string() })).catch([]),
});

const folder = ({ env, home }: Owner, variable: string, usual: string) =>
  path.join(env[variable] || path.join(home, usual), 'opencode');
const configFolder = (owner: Owner) => folder(owner, 'XDG_CONFIG_HOME', '.config');

export const authFile = (owner: Owner) =>
  path.join(folder(owner, 'XDG_DATA_HOME', '.local/share'), 'auth.json');

/** Its sign-ins, by provider. */
export const readAuth = (owner: Owner) => readConfig(authFile(owner), z.record(z.string(), Entry));

export function readSettings(owner: Owner) {
  const configs = ['config.json', 'opencode.json', 'opencode.jsonc']
    .map((name) => path.join(configFolder(owner), name))
    .concat(owner.env.OPENCODE_CONFIG || [])
    .map((file) => readConfig(file, Config));
  const merged = configs.reduce((all, config) => ({ ...all, ...config }));
  const { model, enabled_providers: enabled, disabled_providers: disabled } = merged;
  const providers: Partial<Record<string, Provider>> = Object.fromEntries(
    configs.flatMap(({ provider = {} }) => Object.entries(provider)),
  );
  return {
    model: model && expand(model, owner),
    providers,
    allows: (provider: string) => (enabled?.includes(provider) ?? true) && !disabled?.includes(provider),
  };
}

/** The models that its owner last used, as `provider/model`. */
export const readRecent = (owner: Owner): string[] =>
  readConfig(path.join(folder(owner, 'XDG_STATE_HOME', '.local/state'), 'model.json'), Recent).recent.map(
    ({ providerID, modelID }) => `${providerID}/${modelID}`,
  );

/** A setting can name a variable or a file for its value. */
export const expand = (text: string, owner: Owner): string =>
  text.replace(/\{(env|file):([^}]+)\}/g, (_, kind: string, name: string) =>
    kind === 'env'
      ? (owner.env[name] ?? '')
      : readText(
          path.resolve(
            configFolder(owner),
            name.replace(/^~(?=\/)/, () => owner.home),
          ),
        ).trim(),
  );
