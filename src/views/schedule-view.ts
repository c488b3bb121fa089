import type { ScheduleContext } from '../machines/schedule-runs.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { ANYONE, mentionText, scheduleAddress } from '../protocol/ids.ts';
import type { Schedule } from '../protocol/resources.ts';
import { runsFrom } from '../rules/run-times.ts';
import { isoTime, type Reader } from './card-view.ts';
import { isIn } from './snapshots.ts';

const PREVIEWED_RUNS = 5;

/** A run that the channel refused has an actor, but no task. */
export function showRun(
  { due, task, skipped }: ScheduleContext['runs'][number],
  { snapshots }: Reader,
): Schedule['runs'][number] {
  const opened = task === null ? undefined : snapshots.task(task);
  return {
    due: isoTime(due),
    ...(opened?.state === 'refused'
      ? { task: null, skipped: opened.context.lease.reason }
      : { task, skipped }),
  };
}

export async function showSchedule(schedule: Snapshot<ScheduleContext>, reader: Reader): Promise<Schedule> {
  const { id, name, plan, next, runs } = schedule.context;
  const { recurrence, project, profile, addressed } = plan;
  const paused = isIn(schedule, 'kept.clock.paused');
  return {
    name,
    ...recurrence,
    actor: scheduleAddress(id),
    text: await reader.text(plan.text),
    project,
    profile,
    agents: addressed
      .filter(({ account }) => account !== ANYONE)
      .map((mention) => mentionText(mention).slice(1)),
    paused,
    next: paused ? [] : runsFrom(recurrence, next, PREVIEWED_RUNS).map(isoTime),
    runs: runs.toSorted((a, b) => b.number - a.number).map((run) => showRun(run, reader)),
  };
}
