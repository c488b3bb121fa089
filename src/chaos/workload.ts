// The people of a fault run: they ask, reply, resend and stop, and note what the hubs confirmed.
import { MINUTE, SECOND } from '../protocol/limits.ts';
import type { Task } from '../protocol/resources.ts';
import type { Cluster } from './cluster.ts';
import { within } from './patience.ts';
import { type Job, textOf } from './plan.ts';

/** Longer than any fault, with a share's minute of waiting on top. */
export const PATIENCE = 4 * MINUTE;

export interface Confirmed {
  channel: string;
  text: string;
  /** What each sending of it was answered with. */
  ids: string[];
}

export interface Asked {
  job: Job;
  at: number;
  /** Null if every request for it was refused. */
  task: string | null;
  /** Those that were confirmed as steering, in order. */
  replies: string[];
}

/** The state in which a job has to end. */
export const goalOf = (job: Job): Task['state'] => (job.stopped ? 'stopped' : 'done');

/** Whether nothing more happens to it without a person. */
export const isAtRest = ({ state }: Task): boolean =>
  ['done', 'failed', 'stopped', 'needs-input'].includes(state);

export function createWorkload({ call, witness, site: { signal } }: Cluster) {
  const confirmed: Confirmed[] = [];
  const asked: Asked[] = [];
  let [keys, ended] = [0, 0];

  async function post({ channel, resent }: Job, text: string, replyTo?: string) {
    const message = { channel, text, replyTo, key: String(keys++) };
    const [posted, again] = await Promise.all([call('post', message), resent ? call('post', message) : null]);
    confirmed.push({ channel, text, ids: [posted.message, ...(again ? [again.message] : [])] });
    return posted;
  }

  /** A full channel refuses, and a person would then ask again. */
  const request = (job: Job) =>
    within(
      PATIENCE,
      signal,
      () => post(job, textOf(job)).then((posted) => posted.task !== null && posted),
      2 * SECOND,
    );

  async function carryOut(job: Job): Promise<void> {
    const entry: Asked = { job, at: Date.now(), task: null, replies: [] };
    asked.push(entry);
    const release = job.stopped || (job.replies > 0 && job.awaitsReplies) ? witness.hold(job.name) : null;
    const posted = await request(job);
    if (!posted?.task) return;
    const task = (entry.task = posted.task);
    if (job.stopped || job.replies > 0)
      await within(PATIENCE, signal, () => witness.runs.findLast(({ part }) => part === job.name));
    for (let number = 1; number <= job.replies; number++) {
      const text = `reply-${number} to ${job.name}`;
      if ((await post(job, text, posted.message)).steers) entry.replies.push(text);
    }
    // A stopped job's engine stays held, so that only Muster can end it.
    if (job.stopped) await call('stop', { task });
    else release?.();
    // The checker reports a task that is gone.
    await within(PATIENCE, signal, () => call('task', { task }).then(isAtRest, () => true), 300);
  }

  return {
    confirmed,
    asked,
    ended: () => ended,
    /** Settles when the job's task is at rest, or has been waited for long enough. */
    run: (job: Job) => carryOut(job).finally(() => ended++),
  };
}

export type Workload = ReturnType<typeof createWorkload>;
