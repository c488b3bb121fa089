// One request to a model's API, with the sign-in added.

import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { apiOf, keyHeader } from './apis.ts';
import type { Upstream } from './sign-in.ts';

const anyOf = (...names: string[]) => new RegExp(`^(${names.join('|')})$`);
const REQUEST_HEADER = anyOf(
  'accept|content-type|content-encoding|user-agent|x-stainless-.*',
  'anthropic-.*|x-app|x-claude-.*',
  'openai-(beta|intent)|originator|version|(session|thread)[-_]id|x-(codex|openai)-.*|x-client-request-id',
  'x-goog-api-client',
  'x-(opencode|session|interaction)-.*|x-initiator|copilot-.*|x-github-api-version|http-referer|x-title',
);
const RESPONSE_HEADER = anyOf(
  'content-type|content-encoding|retry-after.*|(x-)?request-id|x-should-retry',
  '(anthropic|x)-ratelimit-.*|x-codex-.*|openai-model|x-reasoning-included',
);
const MAX_ERROR_BYTES = 64 * 1024;

const pick = ({ headers }: IncomingMessage, allowed: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => allowed.test(name)));

export const headersOf = (answer: IncomingMessage) => pick(answer, RESPONSE_HEADER);

export function ask(
  { baseUrl, elsewhere, headers, key }: Upstream,
  request: IncomingMessage,
  body: Buffer,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const path = request.url ?? '';
  const api = apiOf(path);
  const { origin, pathname, protocol, username, password } = elsewhere?.[api] ?? baseUrl;
  const target = Object.assign(new URL(origin + pathname.replace(/\/+$/, '') + path), { username, password });
  const all = { ...pick(request, REQUEST_HEADER), ...(key && keyHeader(api, key)), ...headers };
  return new Promise((resolve, reject) => {
    (protocol === 'https:' ? https : http)
      .request(target, { method: 'POST', headers: all, signal }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** An error's text. Some servers repeat the key in it. */
export async function readError(answer: IncomingMessage, { headers = {}, key = '' }: Upstream) {
  let text = '';
  for await (const piece of answer.setEncoding('utf8') as AsyncIterable<string>) {
    if ((text += piece).length > MAX_ERROR_BYTES) return 'An error that is too long to pass on.';
  }
  return [key, ...Object.values(headers).map((value) => value.replace(/^Bearer /, ''))]
    .filter(({ length }) => length >= 8)
    .reduce((masked, secret) => masked.replaceAll(secret, '[secret]'), text);
}
