// The delays, guards and actions that the chart in `watch.ts` names.

import { assign, setup } from 'xstate';
import type { Stamped } from '../protocol/chart.ts';
import type { Duty, PullNews } from '../protocol/duty.ts';
import { WatchEvent } from '../protocol/events.ts';
import { DAY, HOUR, MINUTE } from '../protocol/limits.ts';
import { applying, effects, type Letter } from './effects.ts';
import { leaseDelays, leaseLogic } from './lease-states.ts';
import { holds } from './lease.ts';
import { alerting, listingActions } from './listing.ts';
import { endedFor, toTask } from './part.ts';
import { WatchContext } from './watch-context.ts';
import { dutyStands } from './watch-duty.ts';
import * as rules from './watch-rules.ts';

type Event = Stamped<WatchEvent>;

const lease = leaseLogic<WatchContext, Event>(rules.onReport);
const apply = applying<WatchContext, Event>();
const change = <Given>(rule: (watch: WatchContext, event: Given) => WatchContext) =>
  apply((watch, event: Given) => ({ context: rule(watch, event), letters: [] }));

const dutyOf = ({ current: { duty } }: WatchContext) =>
  duty.type === 'wait' && duty.for === 'first-check' ? 'first-check' : duty.type;

export const tellTask = (event: (watch: WatchContext) => Letter['event']) =>
  ({
    type: 'send',
    params: ({ context }: { context: WatchContext }) => ({ to: toTask(context), event: event(context) }),
  }) as const;

export const watchSetup = setup({
  types: { context: {} as WatchContext, events: {} as Event },
  delays: {
    ...leaseDelays,
    checksGrace: 5 * MINUTE,
    anHour: HOUR,
    aWeek: 7 * DAY,
    mergePatience: 5 * MINUTE,
  },
  guards: {
    ...lease.guards,
    isNewerStart: ({ context, event }) => event.type === 'run' && event.run > context.run && event.running,
    isNewerStop: ({ context, event }) => event.type === 'run' && event.run > context.run && !event.running,
    wasMerged: ({ context }) => context.ending?.state === 'merged',
    wasClosed: ({ context }) => context.ending?.state === 'closed',
    dutyIsOver: ({ context }) => !dutyStands(context),
    dutyIs: ({ context }, duty: Duty['type'] | 'first-check') => dutyOf(context) === duty,
    holdsDuty: ({ context, event }) =>
      event.type === 'permit' &&
      holds(context.lease, event) &&
      (event.duty ?? context.current.number) === context.current.number,
    isLookout: ({ context, event }) =>
      event.type === 'saw' && [context.opener, context.order?.agent].includes(event.agent),
    isForHead: ({ context, event }) => 'commit' in event && event.commit === context.pull?.head,
    isOrdered: ({ context, event }) =>
      'order' in event && event.order === context.order?.number && event.agent === context.order.agent,
  },
  actions: {
    ...effects,
    ...lease.actions,
    ...listingActions<WatchContext, Event>(),
    takeRun: change(rules.told),
    tryAgain: change(rules.tryAgain),
    lookAfresh: change(rules.forNewHolder),
    takeNextDuty: change(rules.takeNextDuty),
    permit: change(rules.permitted),
    takeNews: change((watch, { news }: { news: PullNews }) => rules.heard(watch, news)),
    takeEnding: change((watch, { news }: { news: PullNews }) =>
      news.state === 'open' ? watch : rules.heard(watch, news),
    ),
    sayUnconfirmed: assign(({ context }) =>
      alerting(
        context,
        "The watcher's fixes have waited an hour for another agent or an admin to confirm them.",
      ),
    ),
    stopExpectingChecks: assign(({ context }) => ({ unchecked: context.sight?.head ?? null })),
    askForConfirmation: apply(rules.askForConfirmation),
    callOffConfirmation: apply(rules.callOffConfirmation),
    takeConfirmation: change(rules.takeConfirmation),
    confirm: change(rules.confirmedByAdmin),
    order: change(rules.ordered),
    dropOrder: change((watch, event: { reason?: string }) =>
      rules.orderFailed(watch, event.reason ?? 'The computer that was to merge it did not answer.'),
    ),
    forgetOrder: assign({ order: null }),
    giveUp: assign(({ context, event }) =>
      endedFor(context, context.current.duty.type === 'give-up' ? context.current.duty.why : '', event.at),
    ),
    sayReady: assign(({ context }) => {
      const { duty } = context.current;
      const text =
        duty.type === 'await-person' ? `Pull request ${rules.short(duty.commit)}: ${duty.why}` : '';
      return context.notices.at(-1)?.text.endsWith(text) ? context : alerting(context, text);
    }),
    conclude: assign(({ context, event }) => rules.concludedPull(context, event.at)),
  },
});
