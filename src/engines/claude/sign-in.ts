import { readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Owner } from '../engine.ts';
import { EngineError } from '../failure.ts';

/** How the owner's own Claude Code would reach its model right now. */
export interface SignIn {
  baseUrl: URL;
  /** What the node adds to each request. */
  headers: Record<string, string>;
  /** What a session gets in its place: a placeholder of the same kind, and the owner's choice of models. */
  sessionEnv: Record<string, string>;
  /** Set for a subscription's access token, in milliseconds since 1970. */
  expiresAt?: number;
  canRefresh?: boolean;
}

const PLACEHOLDER = 'added-by-the-muster-node';
const SIGN_IN = 'Run `claude auth login`, or start the node with ANTHROPIC_API_KEY set.';
const CLOUD_PROVIDER =
  /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS|ANTHROPIC_GOOGLE_CLOUD)$/;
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

export const signedOut = (cause: string) => new EngineError('signed-out', `${cause} ${SIGN_IN}`);
export const refused = () => signedOut("Claude Code's sign-in was refused.");

/** Read anew for each use, because the owner's CLI rotates tokens and the owner may sign in at any time. */
export function readSignIn(owner: Owner): SignIn {
  const { settings, env, subscription, consoleKey } = readSources(owner);
  const provider = Object.keys(env).find((name) => CLOUD_PROVIDER.test(name) && isOn(env[name]));
  if (provider)
    throw unusable(`a cloud provider (${provider}), whose credentials cannot be hidden from a session`);

  const baseUrl = URL.parse(env.ANTHROPIC_BASE_URL ?? 'https://api.anthropic.com');
  if (!baseUrl || !/^https?:$/.test(baseUrl.protocol)) {
    throw new EngineError(
      'signed-out',
      'ANTHROPIC_BASE_URL must be an http:// or https:// address. Mend or unset it.',
    );
  }
  const models = Object.fromEntries(Object.entries(env).filter(([name]) => MODEL_CHOICE.test(name)));
  const signIn = (variable: string, headers: SignIn['headers'], more = {}): SignIn => ({
    baseUrl,
    headers: { ...headers, ...customHeaders(env) },
    sessionEnv: {
      ...(settings.model && { ANTHROPIC_MODEL: settings.model }),
      ...models,
      ...more,
      [variable]: PLACEHOLDER,
    },
  });

  // The order is Claude Code's own.
  const key = env.ANTHROPIC_API_KEY ? { 'x-api-key': env.ANTHROPIC_API_KEY } : undefined;
  if (env.ANTHROPIC_AUTH_TOKEN)
    return signIn('ANTHROPIC_AUTH_TOKEN', { ...bearer(env.ANTHROPIC_AUTH_TOKEN), ...key });
  if (key) return signIn('ANTHROPIC_API_KEY', key);
  if (settings.apiKeyHelper) throw unusable('an apiKeyHelper, which Muster does not run');
  if (env.CLAUDE_CODE_OAUTH_TOKEN)
    return signIn('CLAUDE_CODE_OAUTH_TOKEN', bearer(env.CLAUDE_CODE_OAUTH_TOKEN));
  const { accessToken, refreshToken, expiresAt, subscriptionType } = subscription() ?? {};
  if (accessToken) {
    // The plan decides the default model.
    const plan = subscriptionType ? { CLAUDE_CODE_SUBSCRIPTION_TYPE: subscriptionType } : {};
    const lifetime = { expiresAt: expiresAt ?? undefined, canRefresh: Boolean(refreshToken) };
    return { ...signIn('CLAUDE_CODE_OAUTH_TOKEN', bearer(accessToken), plan), ...lifetime };
  }
  const stored = consoleKey();
  if (stored) return signIn('ANTHROPIC_API_KEY', { 'x-api-key': stored });
  throw signedOut('Claude Code is not signed in.');
}

/** Also those of a sign-in that another one outranks. A file that cannot be read gives none. */
export function readSecrets(owner: Owner): string[] {
  const sources = orNothing(() => readSources(owner));
  const env = sources?.env ?? owner.env;
  const subscription = sources && orNothing(sources.subscription);
  const custom = Object.entries(customHeaders(env)).filter(([name]) => /auth|key|token|secret/.test(name));
  return [
    env.ANTHROPIC_AUTH_TOKEN,
    env.ANTHROPIC_API_KEY,
    env.CLAUDE_CODE_OAUTH_TOKEN,
    subscription?.accessToken,
    subscription?.refreshToken,
    sources && orNothing(sources.consoleKey),
    ...custom.map(([, value]) => value.replace(/^Bearer /i, '')),
  ].filter((secret): secret is string => Boolean(secret));
}

/** The owner's variables, with those of their Claude Code settings on top. */
export const readEnv = (owner: Owner) => readSources(owner).env;

function readSources(owner: Owner) {
  const chosen = owner.env.CLAUDE_CONFIG_DIR || undefined;
  const folder = chosen ?? path.join(owner.home, '.claude');
  const settings = readJson(path.join(folder, 'settings.json'), Settings);
  const env: Partial<Record<string, string>> = {};
  for (const [name, value] of Object.entries({ ...owner.env, ...settings.env })) {
    if (value?.trim()) env[name] = value.trim();
  }
  const credentials = path.join(env.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? folder, '.credentials.json');
  return {
    settings,
    env,
    subscription: () => readJson(credentials, Credentials).claudeAiOauth,
    consoleKey: () => readJson(path.join(chosen ?? owner.home, '.claude.json'), Config).primaryApiKey,
  };
}

function readJson<Shape>(file: string, schema: z.ZodType<Shape>): Shape {
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8').trim() || '{}'));
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return schema.parse({});
    // No cause is attached: a parser's message quotes the file, which holds secrets.
    throw new Error(`${file} cannot be read as Claude Code's JSON. Mend or remove it.`);
  }
}

function customHeaders(env: NodeJS.ProcessEnv): Record<string, string> {
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^\s*([\w-]+)\s*:(.*)$/gm);
  return Object.fromEntries(
    [...lines].map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]),
  );
}

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const isOn = (value = '') => /^(1|true|yes|on)$/i.test(value);
const unusable = (what: string) =>
  signedOut(`Claude Code is set to use ${what}. Switch that off for the node.`);
