import type { Owner } from '../engine.ts';
import { APIS, COMPLETIONS, type Endpoint, GENERATE, MESSAGES, only, upstreamAt } from '../model/apis.ts';
import { CHATGPT_URL, chatGptHeaders } from '../model/chatgpt.ts';
import { type Cloud, cloudCredentials, cloudSecrets } from '../model/cloud.ts';
import { addressIn, PLACEHOLDER, secretsFrom, signedOut, type SignIn, variables } from '../model/sign-in.ts';
import { type Entry, expand, type Provider, readAuth, readRecent, readSettings } from './files.ts';

export const HOW_TO_SIGN_IN = 'Run `opencode auth login`.';
const PATHS = only(MESSAGES, COMPLETIONS, GENERATE);

/** The providers whose address the node knows. Any other needs one in the owner's settings. */
const PROVIDERS: Partial<Record<string, { url: string; variable?: string }>> = {
  anthropic: { url: `${APIS.anthropic.url}/v1`, variable: 'ANTHROPIC_API_KEY' },
  openai: { url: APIS.openai.url, variable: 'OPENAI_API_KEY' },
  google: { url: `${APIS.google.url}/v1beta`, variable: 'GOOGLE_GENERATIVE_AI_API_KEY' },
  opencode: { url: 'https://opencode.ai/inference/openai/v1', variable: 'OPENCODE_API_KEY' },
  'opencode-go': { url: 'https://opencode.ai/inference/go/openai/v1', variable: 'OPENCODE_API_KEY' },
  'github-copilot': { url: 'https://api.githubcopilot.com' },
  openrouter: { url: 'https://openrouter.ai/api/v1', variable: 'OPENROUTER_API_KEY' },
  deepseek: { url: 'https://api.deepseek.com', variable: 'DEEPSEEK_API_KEY' },
  'zai-coding-plan': { url: 'https://api.z.ai/api/coding/paas/v4', variable: 'ZHIPU_API_KEY' },
};
const CLOUDS: Partial<Record<string, Cloud>> = {
  'amazon-bedrock': 'aws',
  'google-vertex': 'google',
  'google-vertex-anthropic': 'google',
  azure: 'azure',
};

export interface OpenCodeSignIn extends SignIn {
  provider: string;
  /** As `provider/model`. Without one, OpenCode takes the provider's default. */
  model?: string;
  /** The provider as the session's settings define it. */
  definition: Provider;
  /** What the API's paths start with. */
  version?: string;
}

const providerOf = (model: string) => model.replace(/\/.*/, '');
const authOf = (provider: string, entry: Entry) => ({
  OPENCODE_AUTH_CONTENT: JSON.stringify({ [provider]: entry }),
});

/** With no sign-in, OpenCode would send the work to a hosted model that its owner never chose. */
function choose(owner: Owner, wish: { model?: string; provider?: string }) {
  const [auth, settings, env] = [readAuth(owner), readSettings(owner), variables(owner.env)];
  const keyInEnv = (name: string) => env[PROVIDERS[name]?.variable ?? ''];
  const usable = [
    ...Object.keys(auth),
    ...Object.keys(settings.providers),
    ...Object.keys(PROVIDERS).filter(keyInEnv),
  ].filter(settings.allows);
  const model =
    wish.model ?? settings.model ?? readRecent(owner).find((one) => usable.includes(providerOf(one)));
  const provider = wish.provider ?? (model ? providerOf(model) : usable[0]);
  if (!provider || !(usable.includes(provider) || CLOUDS[provider]))
    throw signedOut(`OpenCode is not signed in${provider ? ` to ${provider}` : ''}. ${HOW_TO_SIGN_IN}`);
  return {
    provider,
    model,
    entry: auth[provider],
    own: settings.providers[provider] ?? {},
    key: keyInEnv(provider),
  };
}

export function readSignIn(owner: Owner, wish: { model?: string; provider?: string }): OpenCodeSignIn {
  const { provider, model, entry, own, key: keyInEnv } = choose(owner, wish);
  const { baseURL = own.api, apiKey = '', headers: typed = {} } = own.options ?? {};
  const headers = Object.fromEntries(
    Object.entries(typed).map(([name, value]) => [name.toLowerCase(), expand(value, owner)]),
  );
  const key = expand(apiKey, owner) || entry?.key || keyInEnv;
  const address = baseURL && expand(baseURL, owner);
  const at = (usual: string) => ({
    baseUrl: addressIn(`The baseURL of OpenCode's ${provider}`, address || usual),
    paths: PATHS,
    headers,
  });
  const models = Object.entries(own.models ?? {}).map(([id, { headers: _, ...rest }]) => [id, rest] as const);
  const hidden = { provider, model, definition: { npm: own.npm, models: Object.fromEntries(models) } };
  // A placeholder of the same kind, since OpenCode shapes its requests by that.
  const subscription = authOf(provider, {
    type: 'oauth',
    access: PLACEHOLDER,
    refresh: PLACEHOLDER,
    expires: 9e12,
  });

  if (entry?.type === 'oauth' && provider === 'openai') {
    return {
      ...hidden,
      upstream: {
        ...at(CHATGPT_URL),
        headers: { ...headers, ...chatGptHeaders(entry.access ?? '', entry.accountId) },
      },
      sessionEnv: subscription,
      expiresAt: entry.expires ?? 0,
      canRefresh: Boolean(entry.refresh),
    };
  }
  const known = PROVIDERS[provider]?.url;
  if (entry?.type === 'oauth' && provider === 'github-copilot') {
    const host = entry.enterpriseUrl?.replace(/^https?:\/\/|\/$/g, '');
    const upstream = { ...at(host ? `https://copilot-api.${host}` : String(known)), key: entry.refresh };
    return { ...hidden, upstream, sessionEnv: subscription };
  }
  const cloud = CLOUDS[provider];
  if (!cloud && (entry?.type ?? 'api') === 'api' && (address || known)) {
    if (!key && !address) throw signedOut(`OpenCode is not signed in to ${provider}. ${HOW_TO_SIGN_IN}`);
    const upstream = { ...at(String(known)), key };
    const beside = (api: string) => new URL(`../${api}`, known);
    const isOpenCodes = !address && provider.startsWith('opencode');
    const elsewhere = isOpenCodes
      ? { anthropic: beside('anthropic/v1'), google: beside('google/v1beta') }
      : undefined;
    return { ...hidden, upstream: { ...upstream, elsewhere }, sessionEnv: {} };
  }

  const credentials = cloud && cloudCredentials(cloud, variables(owner.env), owner.home);
  // A session that spent the refresh token would sign its owner out.
  const given =
    entry && authOf(provider, entry.type === 'oauth' ? { ...entry, refresh: PLACEHOLDER } : entry);
  return {
    provider,
    model,
    definition: { ...own, options: { ...own.options, baseURL: address, apiKey: key, headers } },
    exposes: `the provider ${provider}`,
    sessionEnv: { ...credentials?.sessionEnv, ...given },
    mounts: credentials?.mounts,
    expiresAt: entry?.expires || undefined,
  };
}

export function signInAt(endpoint: Endpoint, model?: string): OpenCodeSignIn {
  const { api, url } = endpoint;
  // Compatible servers have chat completions, and few have OpenAI's newer API.
  const isCompatible = api === 'openai' && url !== undefined;
  const provider = isCompatible ? 'compatible' : api;
  // Pictures are sent to a model that OpenCode does not know. The node takes them out if they are refused.
  const unknown = { attachment: true, modalities: { input: ['text', 'image'], output: ['text'] } };
  return {
    provider,
    model: model && `${provider}/${model}`,
    definition: {
      npm: isCompatible ? '@ai-sdk/openai-compatible' : undefined,
      models: model ? { [model]: url ? { ...unknown, ...(isCompatible && { variants: EFFORTS }) } : {} } : {},
    },
    version: APIS[api].version,
    upstream: upstreamAt(endpoint),
    sessionEnv: {},
  };
}

const EFFORTS = Object.fromEntries(
  ['low', 'medium', 'high'].map((name) => [name, { reasoningEffort: name }]),
);

export const readSecrets = (owner: Owner): string[] =>
  secretsFrom(
    () => Object.values(PROVIDERS).map((provider) => owner.env[provider?.variable ?? '']),
    () => Object.values(readAuth(owner)).flatMap(({ key, access, refresh }) => [key, access, refresh]),
    () =>
      Object.values(readSettings(owner).providers).map((own) => expand(own?.options?.apiKey ?? '', owner)),
    (signIn = readSignIn(owner, {})) => (signIn.exposes ? cloudSecrets(signIn) : []),
  );
