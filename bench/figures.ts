import { setTimeout as sleep } from 'node:timers/promises';
import type { Peer } from './peer.ts';
import type { Stage } from './stage.ts';

export interface Figure {
  name: string;
  value: number;
  unit: 'ms' | 's' | '/s' | 'MiB' | 'KB' | '% of a core' | '';
  /** What it is compared with, measured in the same run. */
  against?: { name: string; value: number };
  /** The peer's figure for the same thing. */
  peer?: keyof Peer;
}

export interface Sizes {
  samples: number;
  tasks: number;
  agents: number;
  replies: number;
  fleet: number;
  messages: number;
  finished: number;
}

export type Part = (scratch: Stage, sizes: Sizes) => Promise<Figure[]>;

/** By nearest rank. */
export const percentile = (values: number[], rank: number): number =>
  Number(values.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * values.length) - 1]);

export const median = (values: number[]): number => percentile(values, 50);

/** The time of day in fractions of a millisecond, which other processes can be compared with. */
export const now = (): number => performance.timeOrigin + performance.now();

/** The p50 and p99 of some times, each against the same of others. */
export function ranks(
  name: string,
  times: number[],
  other?: { name: string; times: number[] },
): [Figure, Figure] {
  const at = (rank: number): Figure => ({
    name: `${name}, p${rank}`,
    value: percentile(times, rank),
    unit: 'ms',
    against: other && { name: other.name, value: percentile(other.times, rank) },
  });
  return [at(50), at(99)];
}

export const numbers = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes `count` measurements one after another, after a fifth as many that warm up and are dropped. */
export async function sample<Value>(count: number, measure: () => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  const warming = Math.ceil(count / 5);
  while (values.length < warming + count) values.push(await measure());
  return values.slice(warming);
}

export const medianTime = async (count: number, work: () => unknown): Promise<number> =>
  median(await sample(count, () => timed(work)));

/** Does `work` for each item, in `atOnce` lanes that each do one at a time. */
export async function inLanes<Item, Result>(
  items: Item[],
  atOnce: number,
  work: (item: Item, lane: number) => Promise<Result>,
): Promise<Result[]> {
  const [queue, results] = [items.entries(), [] as Result[]];
  await Promise.all(
    numbers(atOnce).map(async (lane) => {
      for (const [index, item] of queue) results[index] = await work(item, lane);
    }),
  );
  return results;
}

/** Does `work` `count` times, `atOnce` at a time, and gives how many were done in a second. */
export const rate = async (count: number, atOnce: number, work: (lane: number) => Promise<unknown>) =>
  (1000 * count) / (await timed(() => inLanes(numbers(count), atOnce, (_, lane) => work(lane))));

/** Begins `work` at a fixed rate until `end` settles, however long each takes. */
export async function steadily<Result>(
  perSecond: number,
  end: Promise<unknown>,
  work: (number: number) => Promise<Result>,
): Promise<Result[]> {
  const [start, begun, over] = [performance.now(), [] as Promise<Result>[], new AbortController()];
  const stop = () => over.abort();
  void end.then(stop, stop);
  while (!over.signal.aborted) {
    const one = work(begun.length);
    one.catch(stop);
    await sleep(Math.max(0, start + (1000 * begun.push(one)) / perSecond - performance.now()));
  }
  return Promise.all(begun);
}
