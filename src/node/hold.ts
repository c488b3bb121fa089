import type { Chunks } from '../bus/blobs.ts';
import type { NodeAct } from '../protocol/events.ts';
import type { Grant } from '../protocol/wanted.ts';
import { createBell } from '../system/bell.ts';
import type { Link } from './link.ts';

const RETRY = 500;

/** A lease as its node has it. Calls made through it wait out outages and lapses, until the lease has ended. */
export function createHold(link: Link, initial: Grant) {
  const { part, epoch } = initial;
  const ending = new AbortController();
  const { signal } = ending;
  const changed = createBell();
  let grant = initial;

  /** Repeats `attempt` until it gives something. Rejects once the lease has ended. */
  async function persist<Value>(
    attempt: () => Promise<Value | undefined>,
    other?: AbortSignal,
  ): Promise<Value> {
    for (;;) {
      signal.throwIfAborted();
      other?.throwIfAborted();
      const live = !grant.lapsed && grant.boot === link.boot;
      const value = live ? await attempt().catch(() => undefined) : undefined;
      if (value !== undefined) return value;
      await changed.next(RETRY, signal);
    }
  }

  const act = (said: NodeAct, other?: AbortSignal) =>
    persist(async () => (await link.call('act', { part, act: said })).refused === null || undefined, other);

  const chunks: Chunks = {
    put: (_, chunk) =>
      persist(async () => (await link.call('put', { part, chunk: chunk.toString('base64') })).hash),
    get: (owner, hash) =>
      persist(async () => Buffer.from((await link.call('get', { part, owner, hash })).chunk, 'base64')),
  };

  return {
    part,
    epoch,
    signal,
    chunks,
    act,
    grant: () => grant,
    /** Settles when the actor has just confirmed that this lease holds. */
    permit: (other: AbortSignal) => act({ type: 'permit', epoch }, other),
    /** Settles when the grant has changed, or that signal aborts. */
    nextChange: (other: AbortSignal) => changed.next(undefined, other),
    update(newer: Grant): void {
      const differs =
        newer.lapsed !== grant.lapsed ||
        newer.boot !== grant.boot ||
        newer.steering.length !== grant.steering.length;
      grant = newer;
      if (differs) changed.ring();
    },
    end: () => ending.abort(),
  };
}

export type Hold = ReturnType<typeof createHold>;
