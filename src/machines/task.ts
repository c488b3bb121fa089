import { assertEvent, assign, setup } from 'xstate';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { TaskEvent } from '../protocol/events.ts';
import { DAY, HOUR } from '../protocol/limits.ts';
import { effects, ignored, refused } from './effects.ts';
import { held, leaseDelays, leaseEvents, leaseLogic, seeking } from './lease-states.ts';
import * as task from './task-context.ts';
import { TaskContext } from './task-context.ts';

type Event = Stamped<TaskEvent>;

const lease = leaseLogic<TaskContext, Event>();

const tellChannel = {
  type: 'send',
  params: ({ context }: { context: TaskContext }) => task.statusLetter(context),
} as const;

const needs = (need: TaskContext['status']['need']) => [{ type: 'need', params: need }, tellChannel] as const;

const retry = { actions: 'afresh', target: '#queued' } as const;

const machine = setup({
  types: { context: {} as TaskContext, events: {} as Event },
  delays: { ...leaseDelays, anHour: HOUR, restOfTheWeek: 7 * DAY - HOUR, aWeek: 7 * DAY },
  guards: {
    ...lease.guards,
    hasPlace: ({ context }) => context.standing.placed === context.status.revision,
  },
  actions: {
    ...effects,
    ...lease.actions,
    open: assign(({ context, event }) => {
      assertEvent(event, 'open');
      return task.opened(context, event, event.at);
    }),
    explainRefusal: assign(({ context, event }) => {
      assertEvent(event, 'refuse');
      const request = { ...context.request, channel: event.channel };
      const status = { revision: 1, need: 'ended' } as const;
      return task.withNotice({ ...context, createdAt: event.at, request, status }, event.reason);
    }),
    takeStanding: assign(({ context, event }) => {
      assertEvent(event, 'standing');
      return task.withStanding(context, event.standing);
    }),
    stop: assign(({ context, event }) => {
      assertEvent(event, 'stop');
      return task.endedFor(context, `Stopped by ${event.by}.`, event.at);
    }),
    need: assign(({ context }, need: TaskContext['status']['need']) => task.needing(context, need)),
    widen: assign(({ context }) => task.widened(context)),
    sayStillWaiting: assign(({ context }) =>
      task.alerting(
        context,
        'This task has waited an hour for an agent. It still starts once one can take it.',
      ),
    ),
    sayNeedsPerson: assign(({ context }) =>
      task.alerting(context, `This task needs a person. ${context.lease.reason ?? ''}`),
    ),
    stopForAge: assign(({ context, event }) => {
      const reason = 'This task was stopped after waiting for 7 days.';
      return task.alerting(task.endedFor(context, reason, event.at), reason);
    }),
  },
}).createMachine({
  id: 'task',
  context: task.blankTask(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    standing: { actions: 'takeStanding' },
    // A repeated mention has made the channel count this task again.
    open: { actions: tellChannel },
    refuse: ignored,
    stop: { actions: 'stop', target: '#stopped' },
    retry: ignored,
    widen: refused('Only a task that waits for an agent can be widened.'),
  },
  states: {
    new: {
      on: {
        open: { actions: 'open', target: 'seeking' },
        refuse: { actions: 'explainRefusal', target: 'refused' },
        // Its channel sends both, and this one may come first.
        standing: { actions: 'takeStanding' },
        '*': refused('There is no such task.'),
      },
    },

    seeking: {
      ...seeking,
      after: { anHour: { actions: 'sayStillWaiting', target: 'queued' } },
      on: { ...seeking.on, widen: { actions: ['widen', tellChannel] } },
    },

    held: {
      ...held,
      initial: 'planning',
      states: {
        planning: { always: { guard: 'isWorking', target: 'working' } },
        working: {},
      },
    },

    queued: {
      id: 'queued',
      description: "Without one of the channel's places",
      initial: 'forAgent',
      after: { restOfTheWeek: { actions: 'stopForAge', target: '#stopped' } },
      on: { widen: { actions: ['widen', tellChannel] } },
      states: {
        forAgent: {
          entry: needs('idle'),
          always: { guard: 'hasTaker', target: 'forPlace' },
          on: { claim: { actions: 'undecline' } },
        },
        forPlace: {
          entry: needs('place'),
          always: { guard: 'hasPlace', target: '#seeking' },
        },
      },
    },

    needsInput: {
      id: 'needsInput',
      entry: ['sayNeedsPerson', ...needs('idle')],
      after: { aWeek: { actions: 'stopForAge', target: '#stopped' } },
      on: { retry, steer: { guard: 'hasNewReplies', actions: ['steer', 'afresh'], target: '#queued' } },
    },

    ended: {
      initial: 'done',
      entry: needs('ended'),
      on: {
        // The channel still counts this task, from a status that came late.
        standing: { actions: tellChannel },
        decline: ignored,
        stop: refused('This task has already ended.'),
      },
      states: {
        done: {
          id: 'done',
          on: {
            // A reply that was posted while the task still ran gets a turn of its own.
            steer: { guard: 'hasNewReplies', actions: ['steer', 'afresh'], target: '#queued' },
            retry: refused('This task is done. Mention an agent to start another.'),
          },
        },
        failed: { id: 'failed', on: { retry } },
        stopped: { id: 'stopped', on: { retry, stop: ignored } },
      },
    },

    refused: {
      description: 'The mention started nothing, and a notice says why',
      on: {
        open: { actions: tellChannel },
        standing: { actions: tellChannel },
        refuse: ignored,
        '*': refused('There is no such task.'),
      },
    },
  },
});

export const taskChart: Chart = {
  kind: 'task',
  machine,
  Event: TaskEvent,
  Context: TaskContext,
  blank: task.blankTask,
  migrations: [],
};
