import http, { type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { failureOf } from '../failure.ts';
import type { Account } from './account.ts';

/** Matched against the raw target, so that no `..`, escape or other host can be part of it. */
const INFERENCE = /^\/v1\/messages(\/count_tokens)?(\?beta=true)?$/;
const REQUEST_HEADER = /^(accept|content-|user-agent$|anthropic-|x-app$|x-stainless-|x-claude-)/;
const RESPONSE_HEADER = /^(content-|anthropic-ratelimit-|retry-after|request-id$|x-should-retry$)/;

/** Passes a session's requests for inference on to the API with the owner's sign-in, and no others. */
export function relayModel(account: Account): RequestListener {
  return (request, response) => {
    if (request.method !== 'POST' || !INFERENCE.test(request.url ?? '')) {
      return refuse(response, 404, 'not_found_error', 'Muster passes on only requests for a message.');
    }
    relay(account, request, response).catch((error: unknown) => {
      const { kind, message } = failureOf(error);
      if (response.headersSent) response.destroy();
      else if (kind === 'signed-out') refuse(response, 401, 'authentication_error', message);
      else refuse(response, 502, 'api_error', `The node could not reach the model: ${message}`);
    });
  };
}

async function relay(account: Account, request: IncomingMessage, response: ServerResponse) {
  const signIn = await account.current();
  if (response.destroyed) return;
  const { origin, pathname, protocol, username, password } = signIn.baseUrl;
  const target = Object.assign(new URL(origin + pathname.replace(/\/+$/, '') + request.url), {
    username,
    password,
  });
  const upstream = (protocol === 'https:' ? https : http).request(target, {
    method: 'POST',
    headers: { ...pick(request, REQUEST_HEADER), ...signIn.headers },
  });
  // A session that was stopped must not go on spending.
  response.once('close', () => upstream.destroy());
  request.pipe(upstream);
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    upstream.once('response', resolve).on('error', reject);
  });
  const status = answer.statusCode ?? 502;
  account.noteAnswer(signIn, status);
  response.writeHead(status, pick(answer, RESPONSE_HEADER)).flushHeaders();
  // An error destroys both ends, and the CLI retries a stream that was cut.
  pipeline(answer, response, () => {});
}

const pick = ({ headers }: IncomingMessage, allowed: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => allowed.test(name)));

function refuse(response: ServerResponse, status: number, type: string, message: string) {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type, message } }));
}
