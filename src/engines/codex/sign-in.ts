import path from 'node:path';
import { z } from 'zod';
import type { Owner } from '../engine.ts';
import { APIS, type Endpoint, upstreamAt } from '../model/apis.ts';
import { CHATGPT_URL, chatGptHeaders, expiryOf } from '../model/chatgpt.ts';
import {
  addressIn,
  readConfig,
  readText,
  secretsFrom,
  signedOut,
  type SignIn,
  variables,
} from '../model/sign-in.ts';

export const HOW_TO_SIGN_IN = 'Run `codex login`.';

/** With the owner's own defaults. */
export interface CodexSignIn extends SignIn {
  model?: string;
  effort?: string;
}

const Text = z.string().nullish();
const Auth = z.object({
  auth_mode: Text,
  OPENAI_API_KEY: Text,
  tokens: z.object({ id_token: Text, access_token: Text, refresh_token: Text, account_id: Text }).nullish(),
});

const homeOf = ({ env, home }: Owner) => env.CODEX_HOME || path.join(home, '.codex');
const readAuth = (owner: Owner) => readConfig(path.join(homeOf(owner), 'auth.json'), Auth);

/** The strings above the first table of its TOML. */
function readSettings(owner: Owner): Partial<Record<string, string>> {
  const [top = ''] = readText(path.join(homeOf(owner), 'config.toml')).split(/^\s*\[.*\]\s*(?:#.*)?$/m);
  const pairs = top.matchAll(/^\s*(\w+)\s*=\s*(["'])(.*?)\2/gm);
  return Object.fromEntries([...pairs].map(([, name = '', , value]) => [name, value]));
}

export function readSignIn(owner: Owner): CodexSignIn {
  const settings = readSettings(owner);
  const { model_provider: provider = 'openai', cli_auth_credentials_store: store = 'file' } = settings;
  if (provider !== 'openai') {
    throw signedOut(
      `Codex is set to use the provider ${provider}. ` +
        'Give its address and key to a profile: see `muster node profile add --help`.',
    );
  }
  const at = (usual: string) => ({
    baseUrl: addressIn("Codex's openai_base_url", settings.openai_base_url ?? usual),
    paths: APIS.openai.paths,
  });
  const own = { sessionEnv: {}, model: settings.model, effort: settings.model_reasoning_effort };

  const { auth_mode: mode, OPENAI_API_KEY: stored, tokens } = readAuth(owner);
  if (tokens?.access_token && (mode ? mode !== 'apikey' : !stored)) {
    return {
      ...own,
      upstream: { ...at(CHATGPT_URL), headers: chatGptHeaders(tokens.access_token, tokens.account_id) },
      expiresAt: expiryOf(tokens.access_token),
      canRefresh: Boolean(tokens.refresh_token),
    };
  }
  // Codex does not sign in by OPENAI_API_KEY, which many have set for other programs.
  const key = stored || variables(owner.env).CODEX_API_KEY;
  if (key) return { ...own, upstream: { ...at(APIS.openai.url), key } };
  if (store === 'file') throw signedOut(`Codex is not signed in. ${HOW_TO_SIGN_IN}`);
  throw signedOut(
    'Codex keeps its sign-in where Muster cannot read it. ' +
      `Set cli_auth_credentials_store = "file" in its config.toml. ${HOW_TO_SIGN_IN}`,
  );
}

export const signInAt = (endpoint: Endpoint): CodexSignIn => ({
  upstream: upstreamAt(endpoint),
  sessionEnv: {},
});

export const readSecrets = (owner: Owner): string[] =>
  secretsFrom(
    () => [owner.env.CODEX_API_KEY],
    () => {
      const { OPENAI_API_KEY: key, tokens } = readAuth(owner);
      return [key, tokens?.access_token, tokens?.refresh_token, tokens?.id_token];
    },
  );
