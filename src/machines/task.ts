// A task, from the mention to its end. The usual way is new, seeking, held, delivered, prOpen and ended.done.
// `lease-states.ts` has the inside of seeking and held, and `task-setup.ts` what each name does.

import type { Chart } from '../protocol/chart.ts';
import { TaskEvent } from '../protocol/events.ts';
import { ignored, refused } from './effects.ts';
import { held, leaseEvents, planningThenWorking, seeking } from './lease-states.ts';
import { needs, tellChannel } from './listing.ts';
import { inEra } from './part.ts';
import { blankTask, TaskContext } from './task-context.ts';
import { askEarlierRun, taskSetup, tellSchedule } from './task-setup.ts';

const retry = [
  { guard: 'isHandedOn', actions: ['afresh', 'retryDeploys'], target: '#done' },
  { actions: ['afresh', 'retryDeploys', 'forgoTools'], target: '#queued' },
] as const;

/** A reply brings the lead back, unless the work has gone on to a watch or a deploy. */
const steerAgain = {
  guard: 'wakesLead',
  actions: ['steer', 'afresh', 'forgoTools'],
  target: '#queued',
} as const;

/** Finished shares' commits are on the hub alone, so a task that may be retried keeps them for a week. */
const retriable = {
  entry: 'dropCheckpoint',
  after: { aWeek: { guard: 'hasSharedCommits', actions: 'emptyShelf' } },
} as const;

const REPLACED = 'It never started, and the next run of its schedule has taken its place.';

const RESTORED =
  'The hub was restored from a backup, and this task may have gone further since. See what became of it, then retry or stop it.';

/** How a task with no result yet stands to the next run of its schedule. */
const whileUnderWay = (onceStarted: 'busy' | 'out-of-the-way') =>
  ({
    'next-run': [
      { guard: 'neverStarted', actions: tellSchedule('never-started') },
      { actions: tellSchedule(onceStarted) },
    ],
    replaced: { guard: 'neverStarted', actions: { type: 'explain', params: REPLACED }, target: '#stopped' },
  }) as const;

const machine = taskSetup.createMachine({
  id: 'task',
  context: blankTask(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    standing: { actions: 'takeStanding' },
    // A repeated mention has made the channel count this task again.
    open: { actions: tellChannel },
    refuse: ignored,
    'follow-up': { actions: 'nameFollowUp' },
    'send-follow-up': { actions: 'sendFollowUp' },
    'next-run': { actions: tellSchedule('out-of-the-way') },
    replaced: ignored,
    'share-ended': { actions: 'takeShareOutcome' },
    'pull-ended': { actions: 'takePullEnding' },
    'watch-lapsed': ignored,
    'deploy-ended': { actions: 'takeDeployEnding' },
    stop: { actions: 'stop', target: '#stopped' },
    restored: {
      actions: [{ type: 'explain', params: RESTORED }, 'stopShares', 'stopDelivery'],
      target: '#needsInput',
    },
    retry: ignored,
    widen: refused('Only a task that waits for an agent can be widened.'),
  },
  states: {
    new: {
      on: {
        open: [
          { guard: 'isOnlyDeploy', actions: ['open', 'askForDeploy'], target: 'delivered' },
          { actions: 'open', target: 'seeking' },
        ],
        refuse: { actions: 'explainRefusal', target: 'refused' },
        // Its channel sends both, and this one may come first.
        standing: { actions: 'takeStanding' },
        'next-run': { actions: tellSchedule('busy') },
        '*': refused('There is no such task.'),
      },
    },

    seeking: {
      ...seeking,
      always: [{ guard: 'nobodyIsEquipped', actions: 'explainTools', target: '#needsInput' }, seeking.always],
      after: {
        anHour: [
          { guard: 'hasWaitedAWeek', actions: 'stopForAge', target: '#stopped' },
          { actions: 'sayStillWaiting', target: 'queued' },
        ],
      },
      on: { ...seeking.on, ...whileUnderWay('busy'), widen: { actions: ['widen', tellChannel] } },
    },

    held: {
      ...held,
      on: { ...held.on, ...whileUnderWay('busy') },
      initial: 'alone',
      states: {
        alone: {
          always: { guard: 'othersWereMentioned', target: 'leading' },
          initial: 'planning',
          states: planningThenWorking,
        },
        leading: {
          description:
            'Several were mentioned. The holder gives the others their shares, and delivers one answer',
          initial: 'planning',
          states: {
            ...planningThenWorking,
            working: { always: { guard: 'isResting', target: 'waitingForShares' } },
            waitingForShares: {
              always: [
                { guard: 'wasWoken', target: 'working' },
                { guard: 'sharesAreBack', actions: 'handSharesBack', target: 'working' },
              ],
            },
          },
        },
      },
    },

    queued: {
      id: 'queued',
      description: "Without one of the channel's places",
      initial: 'forAgent',
      after: { restOfTheWeek: { actions: 'stopForAge', target: '#stopped' } },
      on: { ...whileUnderWay('out-of-the-way'), widen: { actions: ['widen', tellChannel] } },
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

    delivered: {
      id: 'done',
      description: "The lead's work is over",
      entry: ['sayWhoGotNoShare', 'stopShares', 'emptyShelf'],
      always: [
        { guard: 'hasOpenPull', target: 'prOpen' },
        { guard: 'isDeploying', target: 'deploying' },
        { guard: 'aDeployFailed', actions: 'explainDeploy', target: 'needsInput' },
        { target: 'ended.done' },
      ],
    },

    prOpen: {
      description: 'Its watch has the pull request, until that is merged or closed',
      entry: [...needs('idle'), 'runWatch'],
      always: { guard: 'pullHasEnded', target: 'delivered' },
      on: {
        steer: { actions: 'passToWatch' },
        retry: { actions: 'passToWatch' },
        'watch-lapsed': { guard: 'isCurrentWatch', actions: 'stopForAge', target: '#stopped' },
      },
    },

    deploying: {
      entry: [...needs('idle'), 'startDeploys'],
      always: { guard: 'deploysHaveEnded', target: 'delivered' },
    },

    needsInput: {
      id: 'needsInput',
      entry: ['sayNeedsPerson', ...needs('idle')],
      after: { aWeek: { actions: 'stopForAge', target: '#stopped' } },
      on: {
        restored: ignored,
        retry,
        steer: steerAgain,
        widen: { guard: 'nobodyIsEquipped', actions: ['widen', 'afresh'], target: '#queued' },
      },
    },

    ended: {
      initial: 'done',
      entry: [...needs('ended'), 'stopShares', 'stopDelivery'],
      on: {
        // The channel still counts this task, from a status that came late.
        standing: { actions: tellChannel },
        decline: ignored,
        restored: ignored,
        stop: refused('This task has already ended.'),
      },
      states: {
        done: {
          on: {
            // A reply that was posted while the task still ran gets a turn of its own.
            steer: steerAgain,
            retry: refused('This task is done. Mention an agent to start another.'),
          },
        },
        failed: { id: 'failed', ...retriable, entry: [retriable.entry, 'sayFailed'], on: { retry } },
        stopped: {
          id: 'stopped',
          ...retriable,
          on: { retry, stop: [{ guard: 'isForced', actions: 'stopDelivery' }, ignored] },
        },
      },
    },

    refused: {
      description: 'The mention started nothing, and a notice says why',
      on: {
        open: { actions: tellChannel },
        standing: { actions: tellChannel },
        refuse: ignored,
        'next-run': [
          { guard: 'hasEarlierRun', actions: askEarlierRun },
          { actions: tellSchedule('out-of-the-way') },
        ],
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
  blank: blankTask,
  inEra,
  migrations: [],
};
