import type { Scratch } from '../test/support/processes.ts';

export interface Figure {
  name: string;
  value: number;
  unit: 'ms' | 's' | '/s' | 'MiB' | 'KB';
  /** What it is compared with, measured in the same run. */
  against?: { name: string; value: number };
}

export interface Sizes {
  samples: number;
  tasks: number;
  agents: number;
  messages: number;
}

export type Part = (scratch: Scratch, sizes: Sizes) => Promise<Figure[]>;

/** By nearest rank. */
export const percentile = (values: number[], rank: number): number =>
  Number(values.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * values.length) - 1]);

export const median = (values: number[]): number => percentile(values, 50);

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

/** Does `work` `count` times, `atOnce` at a time, and gives how many were done in a second. */
export async function rate(count: number, atOnce: number, work: () => Promise<unknown>): Promise<number> {
  let begun = 0;
  async function lane() {
    while (begun++ < count) await work();
  }
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: atOnce }, lane))));
}
