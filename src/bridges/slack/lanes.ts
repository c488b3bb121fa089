import { pauseAfter } from './failures.ts';
import type { Parts } from './parts.ts';

/** The jobs of a lane are done in order. One that has to wait holds up no other lane. */
export interface Job {
  lane: string;
  /** Gives the time for which the lane then rests. */
  run(): Promise<number | void>;
  /** For when it has been refused for good. */
  drop(why: string): unknown;
}

/** Does the first job whose lane is free, again and again until the signal aborts. */
export async function work({ bell, report, signal }: Parts, jobs: () => Job[]): Promise<void> {
  const resting = new Map<string, number>();
  while (!signal.aborted) {
    const now = performance.now();
    for (const [lane, end] of resting) if (end <= now) resting.delete(lane);
    const job = jobs().find(({ lane }) => !resting.has(lane));
    if (!job) {
      await bell.next(resting.size > 0 ? Math.min(...resting.values()) - now : undefined, signal);
      continue;
    }
    const rest = await job.run().catch(async (error: Error) => {
      const pause = pauseAfter(error);
      report(`${job.lane}: ${pause === null ? 'given up' : 'to be tried again'}. ${error.message}`);
      if (pause === null) await job.drop(error.message);
      return pause;
    });
    if (rest) resting.set(job.lane, performance.now() + rest);
    bell.ring();
  }
}
