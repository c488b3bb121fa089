// What becomes of each run of a schedule.

import { z } from 'zod';
import type { Stamped } from '../protocol/chart.ts';
import { Plan, type ScheduleEvent } from '../protocol/events.ts';
import { channelAddress, messageOf, offspringOf, taskAddress } from '../protocol/ids.ts';
import { LATEST_RUN } from '../protocol/limits.ts';
import type { Case } from '../protocol/tagged.ts';
import { nextRun, wallClock } from '../rules/run-times.ts';
import type { Change } from './effects.ts';
import { Notices, withNotice } from './listing.ts';

const KEPT_RUNS = 10;

/** It has a task or a reason, except while the previous run's task is being asked. */
const Run = z.object({
  number: z.int(),
  due: z.number(),
  key: z.string().nullable(),
  task: z.string().nullable(),
  skipped: z.string().nullable(),
});
type Run = z.infer<typeof Run>;

export const ScheduleContext = z.object({
  id: z.string(),
  channel: z.string(),
  name: z.string(),
  plan: Plan,
  /** When it is next due, unless it is paused. */
  next: z.number(),
  runs: z.array(Run),
  /** The run that waits to hear of the previous one. */
  pending: Run.nullable(),
  /** The task of the last run that got as far as the channel. */
  previous: z.string().nullable(),
  counted: z.int(),
  notices: Notices,
});
export type ScheduleContext = z.infer<typeof ScheduleContext>;

export const blankSchedule = (id: string): ScheduleContext => ({
  id,
  channel: '',
  name: '',
  plan: {
    recurrence: { every: 'day', at: '', zone: '', on: null, from: '' },
    title: '',
    text: '',
    addressed: [],
    project: null,
    profile: null,
  },
  next: 0,
  runs: [],
  pending: null,
  previous: null,
  counted: 0,
  notices: [],
});

export const dueAfter = (schedule: ScheduleContext, time: number): ScheduleContext => ({
  ...schedule,
  next: nextRun(schedule.plan.recurrence, time),
});

const recorded = (schedule: ScheduleContext, ...runs: Run[]): ScheduleContext => ({
  ...schedule,
  runs: [...schedule.runs, ...runs].slice(-KEPT_RUNS),
});

function skip(schedule: ScheduleContext, runs: Run[], why: string): ScheduleContext {
  const [first, last] = [runs[0], runs.at(-1)].map((run) =>
    wallClock(schedule.plan.recurrence.zone, Number(run?.due)),
  );
  const which = runs.length === 1 ? `its run of ${first}` : `${runs.length} runs, from ${first} to ${last}`;
  const skipped = runs.map((run) => ({ ...run, skipped: why }));
  return withNotice(recorded(schedule, ...skipped), `The schedule ${schedule.name} skipped ${which}. ${why}`);
}

function open(schedule: ScheduleContext, run: Run, replaces?: string): Change<ScheduleContext> {
  const { id, name, channel } = schedule;
  const { recurrence: _, ...asked } = schedule.plan;
  const task = offspringOf(id, run.number);
  const origin = { type: 'schedule', id, name, due: run.due } as const;
  const event = {
    type: 'mention',
    message: messageOf(task),
    author: null,
    byMachine: false,
    ...asked,
    origin,
    replaces,
  } as const;
  return {
    context: { ...recorded(schedule, { ...run, task }), previous: task },
    letters: [{ to: channelAddress(channel), event }],
  };
}

const runOf = (number: number, due: number, key: string | null = null): Run => ({
  number,
  due,
  key,
  task: null,
  skipped: null,
});

function begin(before: ScheduleContext, due: number, key: string | null): Change<ScheduleContext> {
  const { id, pending, previous } = before;
  const run = runOf(before.counted + 1, due, key);
  const schedule = { ...before, counted: run.number };
  if (pending) return { context: skip(schedule, [run], 'Its previous run is just starting.'), letters: [] };
  if (previous === null) return open(schedule, run);
  return {
    context: { ...schedule, pending: run },
    letters: [{ to: taskAddress(previous), event: { type: 'next-run', schedule: id, number: run.number } }],
  };
}

/** Deals with every run that has come due, of which an outage can have let several pass. */
export function catchUp(before: ScheduleContext, { at }: { at: number }): Change<ScheduleContext> {
  let schedule = before;
  const missed: Run[] = [];
  for (; at - schedule.next > LATEST_RUN; schedule = dueAfter(schedule, schedule.next))
    missed.push(runOf(before.counted + missed.length + 1, schedule.next));
  if (missed.length > 0)
    schedule = skip(
      { ...schedule, counted: before.counted + missed.length },
      missed,
      'It was missed by more than an hour, while no hub was running.',
    );
  return schedule.next > at
    ? { context: schedule, letters: [] }
    : begin(dueAfter(schedule, schedule.next), schedule.next, null);
}

export const runNow = (
  schedule: ScheduleContext,
  { key, at }: Stamped<Case<ScheduleEvent, 'run'>>,
): Change<ScheduleContext> =>
  [...schedule.runs, schedule.pending].some((run) => run?.key === key)
    ? { context: schedule, letters: [] }
    : begin(schedule, at, key);

export function hearOfPrevious(
  before: ScheduleContext,
  { number, task, standing }: Case<ScheduleEvent, 'previous-run'>,
): Change<ScheduleContext> {
  const { pending } = before;
  if (pending?.number !== number) return { context: before, letters: [] };
  const schedule = { ...before, pending: null };
  if (standing !== 'busy') return open(schedule, pending, standing === 'never-started' ? task : undefined);
  return {
    context: skip(schedule, [pending], `Its previous run, ${task}, is still at work.`),
    letters: [],
  };
}
