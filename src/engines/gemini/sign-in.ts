import { existsSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import type { Owner } from '../engine.ts';
import { APIS, type Endpoint, only, upstreamAt } from '../model/apis.ts';
import { cloudCredentials, cloudSecrets } from '../model/cloud.ts';
import {
  addressIn,
  bearer,
  named,
  PLACEHOLDER,
  readConfig,
  readText,
  secretsFrom,
  signedOut,
  type SignIn,
  variables,
} from '../model/sign-in.ts';

export const HOW_TO_SIGN_IN =
  'Run `gemini` and sign in with Google, or put GEMINI_API_KEY into ~/.gemini/.env.';
const WITH_GOOGLE = 'oauth-personal';
const WITH_KEY = 'gemini-api-key';
const WITH_VERTEX = 'vertex-ai';

/** Inference, and what the CLI reads about the plan. Nothing that changes the account. */
const CODE_ASSIST = only(
  String.raw`/v1internal:(generateContent|streamGenerateContent\?alt=sse|countTokens)`,
  '/v1internal:(loadCodeAssist|retrieveUserQuota|listExperiments|fetchAdminControls)',
);

export interface GeminiSignIn extends SignIn {
  /** In the CLI's own words. */
  method: string;
  /** The owner's default. */
  model?: string;
}

const Text = z.string().nullish();
const Settings = z.object({
  security: z.object({ auth: z.object({ selectedType: Text }).nullish() }).nullish(),
  model: z.object({ name: Text }).nullish().catch(null),
});
const Credentials = z.object({
  access_token: Text,
  refresh_token: Text,
  id_token: Text,
  expiry_date: z.number().nullish(),
});

const folderOf = ({ env, home }: Owner) => path.join(env.GEMINI_CLI_HOME || home, '.gemini');
const readTokens = (owner: Owner) => readConfig(path.join(folderOf(owner), 'oauth_creds.json'), Credentials);
const readSettings = (owner: Owner) => readConfig(path.join(folderOf(owner), 'settings.json'), Settings);

function readEnv(owner: Owner) {
  const file = ['.env', '../.env']
    .map((name) => path.join(folderOf(owner), name))
    .find((one) => existsSync(one));
  return variables(parseEnv(file ? readText(file) : ''), owner.env);
}

export function readSignIn(owner: Owner): GeminiSignIn {
  const [settings, env] = [readSettings(owner), readEnv(owner)];
  const implied = env.GOOGLE_GENAI_USE_VERTEXAI === 'true' ? WITH_VERTEX : WITH_KEY;
  const method = settings.security?.auth?.selectedType ?? implied;
  const own = { method, model: env.GEMINI_MODEL ?? settings.model?.name ?? undefined };

  if (method === WITH_VERTEX)
    return { ...own, exposes: 'Vertex AI', ...cloudCredentials('google', env, owner.home) };
  if (method === WITH_KEY && env.GEMINI_API_KEY) {
    const baseUrl = addressIn('GOOGLE_GEMINI_BASE_URL', env.GOOGLE_GEMINI_BASE_URL ?? APIS.google.url);
    const upstream = { baseUrl, paths: APIS.google.paths, key: env.GEMINI_API_KEY };
    return { ...signInAt({ api: 'google' }), ...own, upstream };
  }
  const tokens = method === WITH_GOOGLE ? readTokens(owner) : {};
  if (!tokens.access_token)
    throw signedOut(`Gemini CLI has no sign-in that Muster can use. ${HOW_TO_SIGN_IN}`);
  const address = env.CODE_ASSIST_ENDPOINT ?? 'https://cloudcode-pa.googleapis.com';
  return {
    ...own,
    upstream: {
      baseUrl: addressIn('CODE_ASSIST_ENDPOINT', address),
      paths: CODE_ASSIST,
      headers: bearer(tokens.access_token),
    },
    sessionEnv: {
      ...named(env, /^GOOGLE_CLOUD_PROJECT(_ID)?$/),
      GOOGLE_GENAI_USE_GCA: 'true',
      GOOGLE_CLOUD_ACCESS_TOKEN: PLACEHOLDER,
    },
    expiresAt: tokens.expiry_date ?? undefined,
    canRefresh: Boolean(tokens.refresh_token),
  };
}

export const signInAt = (endpoint: Endpoint): GeminiSignIn => ({
  method: WITH_KEY,
  upstream: upstreamAt(endpoint),
  sessionEnv: { GEMINI_API_KEY: PLACEHOLDER },
});

export const readSecrets = (owner: Owner): string[] =>
  secretsFrom(
    () => [readEnv(owner).GEMINI_API_KEY],
    (tokens = readTokens(owner)) => [tokens.access_token, tokens.refresh_token, tokens.id_token],
    (signIn = readSignIn(owner)) => (signIn.exposes ? cloudSecrets(signIn) : []),
  );
