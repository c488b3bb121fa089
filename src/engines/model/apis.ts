// The model APIs that a key can be for.

import { bearer, type Upstream } from './sign-in.ts';

export const API_NAMES = ['anthropic', 'openai', 'google'] as const;
export type ApiName = (typeof API_NAMES)[number];

/** A model that is reached with a key of the owner's, or with none, in place of an engine's own sign-in. */
export interface Endpoint {
  api: ApiName;
  /** A compatible server. The default is the maker's own. */
  url?: string;
}

export const MESSAGES = String.raw`/messages(/count_tokens)?(\?beta=true)?`;
export const COMPLETIONS = '/(responses|chat/completions)';
export const GENERATE = String.raw`/models/\w[\w.-]*:(generateContent|streamGenerateContent|countTokens)(\?alt=sse)?`;

export const only = (...paths: string[]) => new RegExp(`^(${paths.join('|')})$`);

/**
 * Anthropic's and Google's clients put the version into the path, and OpenAI's expect it in the address.
 * `variables` are those that the maker's own client library reads.
 */
export const APIS = {
  anthropic: {
    url: 'https://api.anthropic.com',
    version: '/v1',
    paths: only(`/v1${MESSAGES}`),
    variables: { url: 'ANTHROPIC_BASE_URL', key: 'ANTHROPIC_API_KEY' },
  },
  openai: {
    url: 'https://api.openai.com/v1',
    version: '',
    paths: only(COMPLETIONS),
    variables: { url: 'OPENAI_BASE_URL', key: 'OPENAI_API_KEY' },
  },
  google: {
    url: 'https://generativelanguage.googleapis.com',
    version: '/v1beta',
    paths: only(`/v1beta${GENERATE}`),
    variables: { url: 'GOOGLE_GEMINI_BASE_URL', key: 'GEMINI_API_KEY' },
  },
};

/** People give an address with its version or without. */
export function upstreamAt({ api, url }: Endpoint): Upstream {
  const { url: standard, version, paths } = APIS[api];
  const baseUrl = new URL(url ?? standard);
  const path = baseUrl.pathname.replace(/\/+$/, '');
  if (version) baseUrl.pathname = path.endsWith(version) ? path.slice(0, -version.length) : path;
  else baseUrl.pathname = path || '/v1';
  return { baseUrl, paths };
}

export const apiOf = (path: string): ApiName =>
  path.includes('/models/') ? 'google' : path.includes('/messages') ? 'anthropic' : 'openai';

export const keyHeader = (api: ApiName, key: string): Record<string, string> =>
  ({ anthropic: { 'x-api-key': key }, openai: bearer(key), google: { 'x-goog-api-key': key } })[api];
