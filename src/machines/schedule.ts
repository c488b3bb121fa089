import { assertEvent, assign, setup } from 'xstate';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { ScheduleEvent } from '../protocol/events.ts';
import { applying, effects, ignored } from './effects.ts';
import * as runs from './schedule-runs.ts';
import { blankSchedule, ScheduleContext } from './schedule-runs.ts';

type Event = Stamped<ScheduleEvent>;

const apply = applying<ScheduleContext, Event>();

const machine = setup({
  types: { context: {} as ScheduleContext, events: {} as Event },
  delays: { nextRun: ({ context, event }) => Math.max(0, context.next - event.at) },
  guards: {
    hasPendingRun: ({ context }) => context.pending !== null,
    hasNoPendingRun: ({ context }) => context.pending === null,
  },
  actions: {
    ...effects,
    start: assign(({ event }) => {
      assertEvent(event, 'start');
      return { channel: event.channel, name: event.name, plan: event.plan };
    }),
    change: assign(({ event }) => {
      assertEvent(event, 'change');
      return { plan: event.plan };
    }),
    countFromNow: assign(({ context, event }) => runs.dueAfter(context, event.at)),
    catchUp: apply(runs.catchUp),
    runNow: apply(runs.runNow),
    hearOfPrevious: apply(runs.hearOfPrevious),
  },
}).createMachine({
  id: 'schedule',
  context: blankSchedule(''),
  initial: 'new',
  // A run that has come due is seen through, also if the schedule is removed meanwhile.
  on: { start: ignored, remove: { target: '.removed' }, 'previous-run': { actions: 'hearOfPrevious' } },
  states: {
    new: { on: { start: { actions: ['start', 'countFromNow'], target: 'kept' } } },
    kept: {
      type: 'parallel',
      on: { run: { actions: 'runNow' }, restored: ignored },
      states: {
        clock: {
          initial: 'waiting',
          states: {
            waiting: {
              description:
                'For its next run. One that is more than an hour late is skipped, and the channel is told',
              after: { nextRun: { actions: 'catchUp', target: 'waiting', reenter: true } },
              on: {
                pause: { actions: 'catchUp', target: 'paused' },
                resume: ignored,
                restored: { actions: 'countFromNow', target: 'waiting', reenter: true },
                change: { actions: ['catchUp', 'change', 'countFromNow'], target: 'waiting', reenter: true },
              },
            },
            paused: {
              on: {
                resume: { actions: 'countFromNow', target: 'waiting' },
                pause: ignored,
                change: { actions: 'change' },
              },
            },
          },
        },
        run: {
          initial: 'none',
          states: {
            none: { always: { guard: 'hasPendingRun', target: 'askingPrevious' } },
            askingPrevious: {
              description:
                'A previous run that is at work makes this one skip, and one that never started is replaced',
              always: { guard: 'hasNoPendingRun', target: 'none' },
            },
          },
        },
      },
    },
    removed: { on: { remove: ignored } },
  },
});

export const scheduleChart: Chart = {
  kind: 'schedule',
  machine,
  Event: ScheduleEvent,
  Context: ScheduleContext,
  blank: blankSchedule,
  migrations: [],
};
