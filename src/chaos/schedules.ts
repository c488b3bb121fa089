// The jobs that a schedule asks for.

import { HubRefusal } from '../client/client.ts';
import { MINUTE, SECOND } from '../protocol/limits.ts';
import type { Cluster } from './cluster.ts';
import { within } from './patience.ts';
import { type Job, textOf } from './plan.ts';

/** A call that is sent again after a hub has died finds its own effect. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof HubRefusal)) throw error;
}

/** Gives the task of the schedule's one run. A run that a full channel refuses is asked for again. */
export async function runSchedule({ call, site: { signal } }: Cluster, job: Job, patience: number) {
  const { channel, name } = job;
  const byTheClock = job.origin === 'schedule';
  const at = new Date(Date.now() + MINUTE + 5 * SECOND).toISOString().slice(11, 16);
  const when = { every: 'day', at, zone: 'UTC', ...(!byTheClock && { from: '2099-01-01' }) };
  await call('addSchedule', { channel, name, ...when, text: textOf(job) }).catch(unlessRefused);

  const look = async () => (await call('schedules', { channel })).find((each) => each.name === name);
  async function fired() {
    const { next = [], runs: [run] = [] } = (await look()) ?? {};
    // With every hub down, its time can have passed before it was added.
    if (!run) return Date.parse(String(next[0])) - Date.now() > 2 * MINUTE && { task: null };
    return (run.task ?? run.skipped) !== null && run;
  }
  let keys = 0;
  async function runNow() {
    const run = { channel, name, key: String(keys++) };
    const [{ task }] = await Promise.all([
      call('runSchedule', run),
      job.resent ? call('runSchedule', run) : null,
    ]);
    return task;
  }
  const first = byTheClock ? await within(patience, signal, fired, SECOND) : { task: null };
  const task = first && (first.task ?? (await within(patience, signal, runNow, 2 * SECOND)));
  await call('removeSchedule', { channel, name }).catch(unlessRefused);
  return task;
}
