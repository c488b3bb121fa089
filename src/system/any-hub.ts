import { setTimeout as sleep } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import type { HubAddress } from './address.ts';
import { connectSecurely } from './tls.ts';

/** A hub whose computer is off neither answers nor refuses. */
const HEAD_START = 300;

/** Spreads nodes over the hubs, and keeps none with a hub that answers but has lost its bus. */
export const inAnyOrder = (hubs: string[]): string[] =>
  hubs
    .map((hub) => ({ hub, place: Math.random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ hub }) => hub);

/** A connection to the first hub of a cluster that shows who it is. If none does, the first one's failure. */
export async function connectToAnyHub(address: HubAddress, signal: AbortSignal): Promise<TLSSocket> {
  const urls = new Set([...(address.hubs ?? []), address.url].map((url) => new URL(url).origin));
  const decided = new AbortController();
  const patience = AbortSignal.any([signal, decided.signal]);
  let turn: Promise<unknown> = Promise.resolve();
  const attempts = [...urls].map((url) => {
    const start = turn;
    const attempt = start.then(async () => {
      patience.throwIfAborted();
      const socket = await connectSecurely({ url, pin: address.pin }, patience);
      if (decided.signal.aborted) socket.destroy();
      decided.signal.throwIfAborted();
      decided.abort();
      return socket;
    });
    const headStart = start.then(() => sleep(HEAD_START, null, { signal: decided.signal, ref: false }));
    turn = Promise.race([attempt, headStart]).catch(() => null);
    return attempt;
  });
  return Promise.any(attempts).catch(({ errors }: AggregateError) => Promise.reject(errors[0] as Error));
}
