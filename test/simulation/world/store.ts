// The two streams, as JetStream keeps them: one order, compare-and-set, and nothing ever lost once stored.

import { createHash } from 'node:crypto';
import { MissingChunk } from '../../../src/bus/blobs.ts';
import type { Entry, LogRecord } from '../../../src/protocol/records.ts';
import type { Process } from './clock.ts';
import type { Simulation } from './simulation.ts';

const TIMEOUT = 2500;

export function createStore(sim: Simulation) {
  const { clock, chance } = sim;
  const server: Process = { name: 'log' };
  const entries: Entry[] = [];
  const newest = new Map<string, Entry>();
  /** By `owner/hash`. */
  const blobs = new Map<string, Buffer>();

  function append(key: string, written: LogRecord, after?: number): number | 'conflict' {
    const before = newest.get(key);
    if (after !== undefined && after !== (before?.position ?? 0)) return 'conflict';
    const entry = {
      position: entries.length + 1,
      record: sim.thorough ? JSON.parse(JSON.stringify(written)) : written,
    };
    entries.push(entry);
    newest.set(key, entry);
    sim.emit('stored', entry);
    if (entry.record.type === 'step') sim.emit('step', entry.record, before?.record);
    return entry.position;
  }

  /** What a hub has of the store. A call that times out may have had its effect, or may still have it. */
  function connect(hub: Process, isReachable: () => boolean) {
    const timeOut = async () => {
      await clock.sleep(TIMEOUT);
      throw new Error('The log does not answer.');
    };
    const read = <Result>(work: () => Result): Promise<Result> =>
      isReachable()
        ? new Promise((resolve) => {
            const result = work();
            clock.after(chance.between(1, 4), hub, () => resolve(result));
          })
        : timeOut();
    function write<Result>(work: () => Result): Promise<Result> {
      if (!isReachable() || sim.happens('write lost')) return timeOut();
      if (sim.happens('write stored but timed out')) work();
      else if (sim.happens('write stored late')) clock.after(chance.span(100, 2 * TIMEOUT), server, work);
      else return read(work);
      return timeOut();
    }

    return {
      log: {
        era: 0,
        last: (key) => read(() => newest.get(key) ?? null),
        end: () => read(() => entries.length),
        append: (key, record, after) => write(() => append(key, record, after)),
      },
      chunks: {
        put: (owner: string, chunk: Buffer) =>
          write(() => {
            const hash = createHash('sha256').update(chunk).digest('hex');
            blobs.set(`${owner}/${hash}`, chunk);
            sim.emit('blob', owner);
            return hash;
          }),
        get: (owner: string, hash: string) =>
          read(() => blobs.get(`${owner}/${hash}`)).then(
            (chunk) => chunk ?? Promise.reject(new MissingChunk()),
          ),
        shelves: () =>
          read(() => [...new Set([...blobs.keys()].flatMap((key) => /^shelf\.[^.]+/.exec(key) ?? []))]),
        purge: (owner: string) =>
          write(() => {
            for (const key of blobs.keys())
              if (key.startsWith(`${owner}/`) || key.startsWith(`${owner}.`)) blobs.delete(key);
          }),
      },
    };
  }

  return {
    entries,
    blobs,
    append,
    connect,
    /** An actor's newest record. */
    actor: (address: string) => newest.get(`actor.${address}`)?.record,
    actors: (kind: string) =>
      [...newest].filter(([key]) => key.startsWith(`actor.${kind}.`)).map(([, { record }]) => record),
  };
}
