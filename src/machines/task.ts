import { assertEvent, assign, setup } from 'xstate';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { type ScheduleEvent, TaskEvent } from '../protocol/events.ts';
import { scheduleAddress, taskAddress } from '../protocol/ids.ts';
import { DAY, HOUR } from '../protocol/limits.ts';
import type { Case } from '../protocol/tagged.ts';
import { currentCard } from './card.ts';
import * as delivery from './delivery.ts';
import { applying, effects, ignored, type Letter, refused } from './effects.ts';
import { nameFollowUp, sendFollowUp } from './follow-ups.ts';
import * as leadership from './leadership.ts';
import { held, leaseDelays, leaseEvents, leaseLogic, planningThenWorking, seeking } from './lease-states.ts';
import { newReplies } from './lease.ts';
import { alerting, listingActions, needs, tellChannel } from './listing.ts';
import { endedFor, inEra } from './part.ts';
import * as task from './task-context.ts';
import { TaskContext } from './task-context.ts';
import { forgoTools, nameTool, nobodyIsEquipped, whyUnequipped } from './tool-needs.ts';

type Event = Stamped<TaskEvent>;

const lease = leaseLogic<TaskContext, Event>((context, report) => {
  if (report.type === 'follow-up') return nameFollowUp(context, report);
  if (report.type === 'needs-tool') return nameTool(context, report.tool);
  return (report.type === 'share' ? leadership : delivery).onReport(context, report);
});
const apply = applying<TaskContext, Event>();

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

const tellSchedule = (standing: Case<ScheduleEvent, 'previous-run'>['standing']) =>
  ({
    type: 'send',
    params({ context, event }: { context: TaskContext; event: Event }): Letter {
      assertEvent(event, 'next-run');
      return {
        to: scheduleAddress(event.schedule),
        event: { type: 'previous-run', number: event.number, task: context.id, standing },
      };
    },
  }) as const;

/** A run that was refused has replaced nothing, so the one before it answers. */
const askEarlierRun = {
  type: 'send',
  params({ context, event }: { context: TaskContext; event: Event }): Letter {
    assertEvent(event, 'next-run');
    const { type, schedule, number } = event;
    return { to: taskAddress(String(context.earlierRun)), event: { type, schedule, number } };
  },
} as const;

/** How a task with no result yet stands to the next run of its schedule. */
const whileUnderWay = (onceStarted: 'busy' | 'out-of-the-way') =>
  ({
    'next-run': [
      { guard: 'neverStarted', actions: tellSchedule('never-started') },
      { actions: tellSchedule(onceStarted) },
    ],
    replaced: { guard: 'neverStarted', actions: { type: 'explain', params: REPLACED }, target: '#stopped' },
  }) as const;

const machine = setup({
  types: { context: {} as TaskContext, events: {} as Event },
  delays: { ...leaseDelays, anHour: HOUR, restOfTheWeek: 7 * DAY - HOUR, aWeek: 7 * DAY },
  guards: {
    ...lease.guards,
    hasPlace: ({ context }) => context.standing.placed === context.status.revision,
    othersWereMentioned: ({ context }) => context.mentions.length > 1,
    isResting: ({ context }) => context.lease.resting,
    wasWoken: ({ context }) => !context.lease.resting,
    sharesAreBack: ({ context }) => context.shares.every(({ outcome }) => outcome !== null),
    hasSharedCommits: ({ context }) => leadership.hasSharedCommits(context),
    hasWaitedAWeek: ({ context, event }) => event.at - (context.lease.waitingSince ?? event.at) >= 7 * DAY,
    neverStarted: ({ context }) => currentCard(context.lease.cards).agent === null,
    hasEarlierRun: ({ context }) => context.earlierRun !== null,
    nobodyIsEquipped: ({ context }) => nobodyIsEquipped(context),
    isForced: ({ event }) => event.type === 'stop' && event.force === true,
    isOnlyDeploy: ({ event }) => event.type === 'open' && event.deploy !== null,
    isHandedOn: ({ context }) => context.handedOn,
    wakesLead: ({ context, event }) =>
      event.type === 'steer' && !context.handedOn && newReplies(context.lease, event).length > 0,
    hasOpenPull: ({ context }) => delivery.hasOpenPull(context),
    pullHasEnded: ({ context }) => context.pullEnding !== null,
    isCurrentWatch: ({ context, event }) => event.type === 'watch-lapsed' && event.run === context.watchRun,
    isDeploying: ({ context }) => delivery.isDeploying(context),
    deploysHaveEnded: ({ context }) => !delivery.isDeploying(context),
    aDeployFailed: ({ context }) =>
      delivery.unmended(context).length > 0 && context.pullEnding?.state !== 'closed',
  },
  actions: {
    ...effects,
    ...lease.actions,
    ...listingActions<TaskContext, Event>(),
    open: assign(({ context, event }) => {
      assertEvent(event, 'open');
      return task.opened(context, event, event.at);
    }),
    explainRefusal: assign(({ context, event }) => {
      assertEvent(event, 'refuse');
      return task.refusedFor(context, event, event.at);
    }),
    takeStanding: apply(leadership.takeStanding),
    nameFollowUp: apply(nameFollowUp),
    sendFollowUp: apply(sendFollowUp),
    forgoTools: apply(forgoTools),
    explainTools: assign(({ context, event }) => endedFor(context, whyUnequipped(context), event.at)),
    sayFailed: assign(({ context }) =>
      context.request.requester === null
        ? alerting(context, `This task failed. ${context.lease.reason ?? ''}`)
        : context,
    ),
    takeShareOutcome: apply(leadership.takeShareOutcome),
    handSharesBack: assign(({ context }) => leadership.handedBack(context)),
    stopShares: apply(leadership.stopShares),
    sayWhoGotNoShare: assign(({ context }) => leadership.withUnsharedNotice(context)),
    dropCheckpoint: apply(leadership.dropCheckpoint),
    emptyShelf: apply(leadership.emptyShelf),
    askForDeploy: apply((context, { deploy }: { deploy: string }) =>
      delivery.askForDeploy(context, deploy, null),
    ),
    runWatch: apply(delivery.runWatch),
    passToWatch: apply(delivery.passToWatch),
    takePullEnding: apply(delivery.takePullEnding),
    startDeploys: apply(delivery.startDeploys),
    takeDeployEnding: apply(delivery.takeDeployEnding),
    retryDeploys: apply(delivery.retryDeploys),
    stopDelivery: apply(delivery.stopDelivery),
    explainDeploy: assign(({ context, event }) =>
      endedFor(
        { ...context, handedOn: true },
        delivery
          .unmended(context)
          .map(({ reason }) => reason)
          .join(' ')
          .slice(0, 2000),
        event.at,
      ),
    ),
    stop: assign(({ context, event }) => {
      assertEvent(event, 'stop');
      return endedFor(context, `Stopped by ${event.by}.`, event.at);
    }),
    widen: assign(({ context }) => task.widened(context)),
    sayStillWaiting: assign(({ context, event }) => {
      if (context.lease.waitingSince !== null) return context;
      const waiting = { ...context, lease: { ...context.lease, waitingSince: event.at - HOUR } };
      return alerting(
        waiting,
        'This task has waited an hour for an agent. It still starts once one can take it.',
      );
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
  blank: task.blankTask,
  inEra,
  migrations: [],
};
