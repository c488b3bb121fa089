import { type Chunks, MissingChunk } from '../bus/blobs.ts';
import type { NodeAct } from '../protocol/events.ts';
import type { Grant } from '../protocol/wanted.ts';
import { createBell } from '../system/bell.ts';
import type { Link } from './link.ts';

const RETRY = 500;
/** After this many failures in a row the owner is told, and the calls slow down. */
const LASTING = 20;

/** A lease as its node has it. Calls made through it wait out outages and lapses, until the lease has ended. */
export function createHold(link: Link, initial: Grant, onTrouble: (message: string) => void) {
  const { part, epoch } = initial;
  const ending = new AbortController();
  const { signal } = ending;
  const changed = createBell();
  let known = initial;
  let rungFor = '';

  /** The newest, or the last that there was. */
  const grant = (): Grant =>
    (known = link.state.wanted?.leases.find((each) => each.part === part && each.epoch === epoch) ?? known);

  /** Repeats `attempt` until it gives something. Rejects once the lease has ended. */
  async function persist<Value>(
    attempt: () => Promise<Value | undefined>,
    other?: AbortSignal,
  ): Promise<Value> {
    for (let failures = 1; ; failures++) {
      signal.throwIfAborted();
      other?.throwIfAborted();
      const live = !grant().lapsed && grant().boot === link.boot;
      const failed = ({ message }: Error): undefined => {
        if (failures === LASTING) onTrouble(message);
      };
      const value = live ? await attempt().catch(failed) : undefined;
      if (value !== undefined) return value;
      await changed.next(failures < LASTING ? RETRY : 4 * RETRY, signal);
    }
  }

  const act = (said: NodeAct, other?: AbortSignal) =>
    persist(async () => (await link.call('act', { part, act: said })).refused === null || undefined, other);

  const chunks: Chunks = {
    async put(owner, chunk) {
      const { hash } = await persist(() =>
        link.call('put', { part, owner, chunk: chunk.toString('base64') }),
      );
      if (hash === null) throw new Error("The hub's disk has no room for its changes.");
      return hash;
    },
    async get(owner, hash) {
      const { chunk } = await persist(() => link.call('get', { part, owner, hash }));
      if (chunk === null) throw new MissingChunk();
      return Buffer.from(chunk, 'base64');
    },
  };

  return {
    part,
    epoch,
    signal,
    chunks,
    act,
    grant,
    /** Of the task, or of one of its replies. */
    context: (reply: string | null) => persist(() => link.call('context', { part, reply })),
    /** Settles when the actor has just confirmed that this lease holds. */
    permit: (what: { pushes?: string; duty?: number }, other: AbortSignal) =>
      act({ type: 'permit', epoch, ...what }, other),
    /** Settles when the grant has changed, or that signal aborts. */
    nextChange: (other: AbortSignal, most?: number) => changed.next(most, other),
    /** Wakes those who wait, if the grant has changed in a way that they wait for. */
    review(): void {
      const { lapsed, boot, steering, duty } = grant();
      if (rungFor !== (rungFor = JSON.stringify([lapsed, boot, steering.length, duty]))) changed.ring();
    },
    end: () => ending.abort(),
  };
}

export type Hold = ReturnType<typeof createHold>;
