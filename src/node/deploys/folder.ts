import { readdirSync } from 'node:fs';
import path from 'node:path';

/** What a deploy's folder holds. All that is known of a deploy is here, so any process can take it up. */
export function deployAt(dir: string) {
  const inside = (name: string) => path.resolve(dir, name);
  return {
    checkout: inside('checkout'),
    /** The commit, once the checkout is whole. */
    prepared: inside('prepared.json'),
    /** Leave to run, with the run's mark. The runner renames it to `started`; until then it can be taken back. */
    ticket: inside('ticket.json'),
    started: inside('started.json'),
    /** Held by the runner from before `started` until after `ended`. Unlike a pid, it dies with its holder. */
    lock: inside('lock'),
    /** Asks the runner to end the command. */
    halt: inside('halt'),
    ended: inside('ended.json'),
    output: (part: number) => inside(`output.${part}`),
    /** The numbers of the output's files that are kept, in order. */
    parts: () =>
      readdirSync(dir)
        .flatMap((name) => /^output\.(\d+)$/.exec(name)?.slice(1).map(Number) ?? [])
        .toSorted((a, b) => a - b),
  };
}

/** What the runner reads from its standard input. */
export interface Order {
  command: string[];
  env: Record<string, string>;
  secrets: Record<string, string>;
  /** By the wall clock, which goes on while a laptop sleeps. */
  notAfter: number;
}

/** The runner's exit code when it was too late to start the command. */
export const TOO_LATE = 75;

/** The variable with the run's mark, by which its processes are found. */
export const MARK = 'MUSTER_DEPLOY_RUN';
/** Between asking a command to end, and killing it. */
export const GRACE_MS = 5000;
export const POLL_MS = 100;

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended, or is another user's.
  }
}
