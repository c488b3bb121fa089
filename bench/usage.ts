// What processes use, read from Linux's /proc.
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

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

/** Proportional set size, in MiB. */
export const memoryOf = (pids: number[]): number =>
  sum(
    pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1])),
  ) / 1024;
