import path from 'node:path';
import { z } from 'zod';
import type { Owner } from '../engine.ts';
import { APIS, type Endpoint, upstreamAt } from '../model/apis.ts';
import { cloudCredentials, cloudSecrets } from '../model/cloud.ts';
import {
  addressIn,
  bearer,
  named,
  PLACEHOLDER,
  readConfig,
  secretsFrom,
  signedOut,
  type SignIn,
  variables,
} from '../model/sign-in.ts';

// On macOS, `claude auth login` stores the sign-in in the keychain, under Claude Code's own name.
export const HOW_TO_SIGN_IN =
  process.platform === 'darwin'
    ? 'Run `claude setup-token`, and start the node with that token in CLAUDE_CODE_OAUTH_TOKEN.'
    : 'Run `claude auth login`, or start the node with ANTHROPIC_API_KEY set.';
const CLOUD_PROVIDER =
  /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS|ANTHROPIC_GOOGLE_CLOUD)$/;
const CLOUD_SETTING =
  /^(ANTHROPIC_(BEDROCK|VERTEX|FOUNDRY|AWS|GOOGLE)_|CLAUDE_CODE_SKIP_\w+_AUTH$|CLOUD_ML_REGION$|VERTEX_REGION_)/;
const MODEL_CHOICE = /^(ANTHROPIC_(\w+_)?MODEL|CLAUDE_CODE_(SUBAGENT_MODEL|DISABLE_EXPERIMENTAL_BETAS))$/;

const Settings = z.object({
  env: z.record(z.string(), z.coerce.string()).optional(),
  model: z.string().nullish(),
  apiKeyHelper: z.string().nullish(),
});
const Config = z.object({ primaryApiKey: z.string().nullish() });
const Credentials = z.object({
  claudeAiOauth: z
    .object({
      accessToken: z.string().nullish(),
      refreshToken: z.string().nullish(),
      expiresAt: z.number().nullish(),
      subscriptionType: z.string().nullish(),
    })
    .nullish(),
});

export function readSignIn(owner: Owner): SignIn {
  const { settings, env, subscription, consoleKey } = readSources(owner);
  const models = { ...(settings.model && { ANTHROPIC_MODEL: settings.model }), ...named(env, MODEL_CHOICE) };
  const provider = cloudProvider(env);
  if (provider) {
    const cloud = /BEDROCK|MANTLE|AWS/.test(provider)
      ? 'aws'
      : provider.endsWith('FOUNDRY')
        ? 'azure'
        : 'google';
    const { sessionEnv, mounts } = cloudCredentials(cloud, env, owner.home);
    return {
      exposes: `a cloud provider (${provider})`,
      sessionEnv: { ...models, ...named(env, CLOUD_SETTING), [provider]: '1', ...sessionEnv },
      mounts,
    };
  }

  const baseUrl = addressIn('ANTHROPIC_BASE_URL', env.ANTHROPIC_BASE_URL ?? APIS.anthropic.url);
  const signIn = (variable: string, headers: Record<string, string>, more = {}): SignIn => ({
    upstream: { baseUrl, paths: APIS.anthropic.paths, headers: { ...headers, ...customHeaders(env) } },
    sessionEnv: { ...models, ...more, [variable]: PLACEHOLDER },
  });

  // The order is Claude Code's own.
  const key = env.ANTHROPIC_API_KEY ? { 'x-api-key': env.ANTHROPIC_API_KEY } : undefined;
  if (env.ANTHROPIC_AUTH_TOKEN)
    return signIn('ANTHROPIC_AUTH_TOKEN', { ...bearer(env.ANTHROPIC_AUTH_TOKEN), ...key });
  if (key) return signIn('ANTHROPIC_API_KEY', key);
  if (settings.apiKeyHelper) {
    throw signedOut(
      'Claude Code is set to use an apiKeyHelper, which Muster does not run. ' +
        'Give the key to a profile: see `muster node profile add --help`.',
    );
  }
  if (env.CLAUDE_CODE_OAUTH_TOKEN)
    return signIn('CLAUDE_CODE_OAUTH_TOKEN', bearer(env.CLAUDE_CODE_OAUTH_TOKEN));
  const { accessToken, refreshToken, expiresAt, subscriptionType } = subscription() ?? {};
  if (accessToken) {
    // The plan decides the default model.
    const plan = subscriptionType ? { CLAUDE_CODE_SUBSCRIPTION_TYPE: subscriptionType } : {};
    // The CLI drops a refresh token that was refused, and keeps one that got no answer.
    const lifetime = { expiresAt: expiresAt ?? undefined, canRefresh: Boolean(refreshToken) };
    return { ...signIn('CLAUDE_CODE_OAUTH_TOKEN', bearer(accessToken), plan), ...lifetime };
  }
  const stored = consoleKey();
  if (stored) return signIn('ANTHROPIC_API_KEY', { 'x-api-key': stored });
  throw signedOut(`Claude Code is not signed in. ${HOW_TO_SIGN_IN}`);
}

export function signInAt(endpoint: Endpoint, model?: string): SignIn {
  // Sub-agents ask for Anthropic's models by family, which another server does not have.
  const families = endpoint.url && model ? ['HAIKU', 'SONNET', 'OPUS'] : [];
  const models = Object.fromEntries(
    families.map((name) => [`ANTHROPIC_DEFAULT_${name}_MODEL`, String(model)]),
  );
  return { upstream: upstreamAt(endpoint), sessionEnv: { ...models, ANTHROPIC_API_KEY: PLACEHOLDER } };
}

export function readSecrets(owner: Owner): string[] {
  const inEnv = (env: NodeJS.ProcessEnv) => [
    env.ANTHROPIC_AUTH_TOKEN,
    env.ANTHROPIC_API_KEY,
    env.CLAUDE_CODE_OAUTH_TOKEN,
    ...Object.entries(customHeaders(env))
      .filter(([name]) => /auth|key|token|secret/.test(name))
      .map(([, value]) => value.replace(/^Bearer /i, '')),
  ];
  let sources: ReturnType<typeof readSources>;
  try {
    sources = readSources(owner);
  } catch {
    return secretsFrom(() => inEnv(owner.env));
  }
  return secretsFrom(
    () => inEnv(sources.env),
    (tokens = sources.subscription()) => [tokens?.accessToken, tokens?.refreshToken],
    () => [sources.consoleKey()],
    () => (cloudProvider(sources.env) ? cloudSecrets(readSignIn(owner)) : []),
  );
}

/** The owner's variables, with those of their Claude Code settings on top. */
export const readEnv = (owner: Owner) => readSources(owner).env;

function readSources(owner: Owner) {
  const chosen = owner.env.CLAUDE_CONFIG_DIR || undefined;
  const folder = chosen ?? path.join(owner.home, '.claude');
  const settings = readConfig(path.join(folder, 'settings.json'), Settings);
  const env = variables(owner.env, settings.env);
  const credentials = path.join(env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? folder, '.credentials.json');
  return {
    settings,
    env,
    subscription: () => readConfig(credentials, Credentials).claudeAiOauth,
    consoleKey: () => readConfig(path.join(chosen ?? owner.home, '.claude.json'), Config).primaryApiKey,
  };
}

const cloudProvider = (env: NodeJS.ProcessEnv) =>
  Object.keys(env).find((name) => CLOUD_PROVIDER.test(name) && /^(1|true|yes|on)$/i.test(env[name] ?? ''));

function customHeaders(env: NodeJS.ProcessEnv): Record<string, string> {
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^\s*([\w-]+)\s*:(.*)$/gm);
  return Object.fromEntries(
    [...lines].map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]),
  );
}
