import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { HubUnreachable } from '../client/client.ts';
import { type HubAddress, refusePlain } from '../system/address.ts';

/** A hub answers sooner than this, and its live feed is never this quiet. */
const SILENCE = 30_000;

/** No connection was made, so the request cannot have had any effect. */
export class NotConnected extends Error {
  override name = 'NotConnected';
}

async function secureSocket(hub: HubAddress, signal: RequestInit['signal']) {
  const { Untrusted } = await import('../system/tls.ts');
  const { connectToAnyHub } = await import('../system/any-hub.ts');
  const patience = AbortSignal.any([AbortSignal.timeout(SILENCE), ...(signal ? [signal] : [])]);
  return connectToAnyHub(hub, patience).catch((error: Error) => {
    const cause = new NotConnected(error.message, { cause: error });
    throw error instanceof Untrusted ? new HubUnreachable(error.message, { cause }) : cause;
  });
}

function checked(url: string): URL {
  try {
    const target = new URL(url);
    refusePlain(target);
    return target;
  } catch (error) {
    throw new HubUnreachable((error as Error).message, { cause: new NotConnected() });
  }
}

/**
 * As much of `fetch` as the hub's client uses. Loading the global one, or only its `Response`, takes longer
 * than all the rest of a command. An answer is read whole first, so one that is cut short is no answer.
 */
async function send(
  url: string,
  { method, headers, body, signal }: RequestInit,
  known: Omit<HubAddress, 'url'>,
) {
  const secure = checked(url).protocol === 'https:' ? await secureSocket({ url, ...known }, signal) : null;
  const { request } = secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, headers: headers as Record<string, string>, signal: signal ?? undefined };
    const way = secure ? { createConnection: () => secure, defaultPort: 443 } : { agent: false };
    const sending = request(url, { ...options, ...way, timeout: SILENCE }, resolve);
    sending.on('timeout', () => sending.destroy(new Error(`No answer in ${SILENCE / 1000} seconds`)));
    let connected = secure !== null;
    sending.on('socket', (socket) => socket.once('connect', () => (connected = true)));
    sending.on('error', (cause) => reject(connected ? cause : new NotConnected(cause.message, { cause })));
    sending.end(body);
  });
  const status = response.statusCode ?? 0;
  const live = /^(text\/event-stream|application\/x-ndjson)/.test(response.headers['content-type'] ?? '');
  const bytes = Buffer.concat(live ? [] : ((await response.toArray()) as Buffer[]));
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name: string) => response.headers[name] ?? null },
    body: live ? Readable.toWeb(response) : null,
    json: async () => JSON.parse(bytes.toString()) as unknown,
    arrayBuffer: async () => new Uint8Array(bytes).buffer,
  };
}

export const lightFetch = (pin?: string, hubs?: string[]) =>
  ((url: string, init: RequestInit) => send(url, init, { pin, hubs })) as unknown as typeof fetch;
