import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';

/** A hub answers sooner than this, and its live feed is never this quiet. */
const SILENCE = 30_000;

/** No connection was made, so the request cannot have had any effect. */
export class NotConnected extends Error {
  override name = 'NotConnected';
}

async function readAll(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) text += piece;
  return text;
}

/**
 * As much of `fetch` as the hub's client uses. Loading the global one, or only its `Response`, takes longer
 * than all the rest of a command. An answer is read whole first, so one that is cut short is no answer.
 */
export const lightFetch = (async (url: string, { method, headers, body, signal }: RequestInit) => {
  const secure = url.startsWith('https:');
  const { request } = secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, headers: headers as Record<string, string>, signal: signal ?? undefined };
    const sending = request(url, { ...options, timeout: SILENCE, agent: false }, resolve);
    sending.on('timeout', () => sending.destroy(new Error(`No answer in ${SILENCE / 1000} seconds`)));
    let connected = false;
    sending.on('socket', (socket) =>
      socket.once(secure ? 'secureConnect' : 'connect', () => (connected = true)),
    );
    sending.on('error', (cause) => reject(connected ? cause : new NotConnected(cause.message, { cause })));
    sending.end(body);
  });
  const status = response.statusCode ?? 0;
  const live = response.headers['content-type']?.startsWith('text/event-stream');
  const text = live ? '' : await readAll(response);
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name: string) => response.headers[name] ?? null },
    body: live ? Readable.toWeb(response) : null,
    json: async () => JSON.parse(text) as unknown,
  };
}) as unknown as typeof fetch;
