// The people of a fault run: they ask, reply, resend, stop, merge, release and retry, and note what the hubs confirmed.

import { HubRefusal } from '../client/client.ts';
import { messageOf } from '../protocol/ids.ts';
import { MINUTE, SECOND } from '../protocol/limits.ts';
import type { Task } from '../protocol/resources.ts';
import type { Cluster } from './cluster.ts';
import { within } from './patience.ts';
import { followUpOf, type Job, textOf } from './plan.ts';
import { runSchedule } from './schedules.ts';

/** Longer than any fault, with a share's minute of waiting on top. */
export const PATIENCE = 4 * MINUTE;
/** How many looks find a deployer online and silent, before its target is released. */
const LAST_WORD = { cutShort: 5, finished: 60 };
const MOST_RETRIES = 3;
const NOBODY_MAY_WATCH = 'Review waits for a person or another agent.';

/** What a person did about a task. `about` is the commit to merge, or else what the task said. */
export interface Intervention {
  type: 'merge' | 'release' | 'retry';
  at: number;
  about: string;
}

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
  interventions: Intervention[];
}

/** The state in which a job has to end. */
export const goalOf = (job: Job): Task['state'] => (job.stopped ? 'stopped' : 'done');

/** Whether nothing more happens to it without a person. */
export const isAtRest = ({ state }: Task): boolean =>
  ['done', 'failed', 'stopped', 'needs-input'].includes(state);

export function createWorkload(cluster: Cluster) {
  const { call, witness, agents } = cluster;
  const { signal } = cluster.site;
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
    job.origin === 'message'
      ? within(PATIENCE, signal, async () => (await post(job, textOf(job))).task, 2 * SECOND)
      : runSchedule(cluster, job, PATIENCE);

  /** As an admin would see to it: the command is gone, and its computer is there and could have told. */
  async function isPastKnowing({ id, channel, cards }: Task): Promise<boolean> {
    if (witness.deploys.some(({ task, to }) => task === id && to === null)) return false;
    const deployer = cards.findLast(({ role }) => role === 'deploy')?.agent;
    const { roster } = await call('channel', { channel });
    return roster.some(({ agent, health }) => agent === deployer && health === 'online');
  }

  /** Does what only a person can, until the task has ended. */
  async function seeThrough(task: string, interventions: Intervention[]): Promise<void> {
    let silences = 0;
    async function intervene(type: Intervention['type'], about: string | null): Promise<false> {
      interventions.push({ type, at: Date.now(), about: about ?? '' });
      await call(type, { task }).catch((error: unknown) => {
        // It has moved on meanwhile, or no computer is online.
        if (!(error instanceof HubRefusal)) throw error;
      });
      return false;
    }
    async function hasEnded(): Promise<boolean> {
      const shown = await call('task', { task }).catch(() => null);
      // The checker reports a task that is gone.
      if (!shown) return true;
      const { actions, state, reason, cards, pullRequest } = shown;
      const isUnknown = actions.includes('release');
      silences = isUnknown && (await isPastKnowing(shown)) ? silences + 1 : 0;
      if (isUnknown) {
        const finished = witness.deploys.findLast((run) => run.task === task)?.answers.length;
        return silences > LAST_WORD[finished ? 'finished' : 'cutShort'] && intervene('release', reason);
      }
      const retries = interventions.filter(({ type }) => type === 'retry').length;
      if (state === 'needs-input' && retries < MOST_RETRIES) return intervene('retry', reason);
      const allWorked = Object.values(agents).every((agent) => cards.some((card) => card.agent === agent));
      if (pullRequest && actions.includes('merge') && allWorked && reason === NOBODY_MAY_WATCH)
        return intervene('merge', pullRequest.head);
      return isAtRest(shown);
    }
    await within(PATIENCE, signal, hasEnded, 300);
  }

  async function carryOut(job: Job): Promise<void> {
    const entry: Asked = { job, at: Date.now(), task: null, replies: [], interventions: [] };
    asked.push(entry);
    const release = job.stopped || (job.replies > 0 && job.awaitsReplies) ? witness.hold(job.name) : null;
    const task = await request(job);
    if (!task) return;
    entry.task = task;
    if (job.stopped || job.replies > 0)
      await within(PATIENCE, signal, () => witness.runs.findLast(({ part }) => part === job.name));
    for (let number = 1; number <= job.replies; number++) {
      const text = `reply-${number} to ${job.name}`;
      if ((await post(job, text, messageOf(task))).steers) entry.replies.push(text);
    }
    // A stopped job's engine stays held, so that only Muster can end it.
    if (job.stopped) await call('stop', { task });
    else release?.();
    await seeThrough(task, entry.interventions);
    if (job.followed) await followUp(followUpOf(job), task);
  }

  /** Some computers open it by themselves, and sending it as well must change nothing. */
  async function followUp(job: Job, parent: string): Promise<void> {
    const entry: Asked = { job, at: Date.now(), task: null, replies: [], interventions: [] };
    asked.push(entry);
    const send = () =>
      call('sendFollowUp', { task: parent, number: 1 }).then(
        ({ task }) => task,
        () => null,
      );
    entry.task = (await within(PATIENCE, signal, send, 2 * SECOND)) ?? null;
    if (entry.task) await seeThrough(entry.task, entry.interventions);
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
