// What processes use, read from Linux's /proc.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { timed } from './figures.ts';

const TICK_MS = 10;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Milliseconds of CPU that these processes have used, without their children. */
export const cpuOf = (pids: number[]): number =>
  TICK_MS *
  sum(
    pids.flatMap((pid) => {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      // utime and stime, counted from after the command's name.
      return stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 14).map(Number);
    }),
  );

/** Milliseconds of CPU that everything on this computer has used, without this process. */
export const cpuOfOthers = (): number =>
  sum(cpus().map(({ times }) => times.user + times.nice + times.sys)) - cpuOf([process.pid]);

/** Percent of one core that each group of processes uses during `work`. */
export async function sharesOf(groups: number[][], work: () => Promise<unknown>): Promise<number[]> {
  const before = groups.map(cpuOf);
  const took = await timed(work);
  return groups.map((pids, index) => (100 * (cpuOf(pids) - Number(before[index]))) / took);
}

/** A process and all that it has started. */
export const familyOf = (pid: number): number[] => [
  pid,
  ...readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [])
    .map(Number)
    .flatMap(familyOf),
];

/** MiB that these files and folders take on disk. */
export const diskOf = (...files: string[]): number =>
  Number(
    /(\d+)\ttotal/.exec(
      execFileSync('du', ['-skcD', ...files], { encoding: 'utf8', env: { PATH: process.env.PATH } }),
    )?.[1],
  ) / 1024;

/** Proportional or resident set size, in MiB. */
export const memoryOf = (pids: number[], kind: 'Pss' | 'Rss' = 'Pss'): number =>
  sum(
    pids.map((pid) =>
      Number(
        new RegExp(`^${kind}: +(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1],
      ),
    ),
  ) / 1024;
