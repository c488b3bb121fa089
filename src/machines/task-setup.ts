// The delays, guards and actions that the chart in `task.ts` names.

import { assertEvent, assign, setup } from 'xstate';
import type { Stamped } from '../protocol/chart.ts';
import { type ScheduleEvent, TaskEvent } from '../protocol/events.ts';
import { scheduleAddress, taskAddress } from '../protocol/ids.ts';
import { DAY, HOUR } from '../protocol/limits.ts';
import type { Case } from '../protocol/tagged.ts';
import { currentCard } from './card.ts';
import * as delivery from './delivery.ts';
import { applying, effects, type Letter } from './effects.ts';
import { nameFollowUp, sendFollowUp } from './follow-ups.ts';
import * as leadership from './leadership.ts';
import { leaseDelays, leaseLogic } from './lease-states.ts';
import { newReplies } from './lease.ts';
import { alerting, listingActions } from './listing.ts';
import { endedFor } from './part.ts';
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

export const tellSchedule = (standing: Case<ScheduleEvent, 'previous-run'>['standing']) =>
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
export const askEarlierRun = {
  type: 'send',
  params({ context, event }: { context: TaskContext; event: Event }): Letter {
    assertEvent(event, 'next-run');
    const { type, schedule, number } = event;
    return { to: taskAddress(String(context.earlierRun)), event: { type, schedule, number } };
  },
} as const;

export const taskSetup = setup({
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
});
