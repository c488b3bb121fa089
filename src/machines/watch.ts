import { assign, setup } from 'xstate';
import type { Chart, Stamped } from '../protocol/chart.ts';
import type { Duty, PullNews } from '../protocol/duty.ts';
import { WatchEvent } from '../protocol/events.ts';
import { DAY, HOUR, MINUTE } from '../protocol/limits.ts';
import { applying, effects, ignored, type Letter, refused } from './effects.ts';
import { fenced, held, leaseDelays, leaseEvents, leaseLogic, seeking } from './lease-states.ts';
import { holds } from './lease.ts';
import { alerting, listingActions, needs, tellChannel } from './listing.ts';
import { endedFor, inEra, toTask } from './part.ts';
import { blankWatch, WatchContext } from './watch-context.ts';
import { dutyStands } from './watch-duty.ts';
import * as rules from './watch-rules.ts';

type Event = Stamped<WatchEvent>;

const lease = leaseLogic<WatchContext, Event>(rules.onReport);
const apply = applying<WatchContext, Event>();
const change = <Given>(rule: (watch: WatchContext, event: Given) => WatchContext) =>
  apply((watch, event: Given) => ({ context: rule(watch, event), letters: [] }));

const dutyOf = ({ current: { duty } }: WatchContext) =>
  duty.type === 'wait' && duty.for === 'first-check' ? 'first-check' : duty.type;
const on = <const Target>(duty: Duty['type'] | 'first-check', target: Target) =>
  ({ guard: { type: 'dutyIs', params: duty }, target }) as const;
const decideAgain = { always: { guard: 'dutyIsOver', actions: 'takeNextDuty', target: 'deciding' } } as const;

const tellTask = (event: (watch: WatchContext) => Letter['event']) =>
  ({
    type: 'send',
    params: ({ context }: { context: WatchContext }) => ({ to: toTask(context), event: event(context) }),
  }) as const;

const lapse = { aWeek: { actions: tellTask(({ run }) => ({ type: 'watch-lapsed', run })) } } as const;
const headMoved = refused('The pull request has a newer commit. Look at it first.');

const machine = setup({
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
}).createMachine({
  id: 'watch',
  context: blankWatch(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    standing: { actions: 'takeStanding' },
    run: [
      { guard: 'isNewerStart', actions: ['takeRun', 'forgetOrder', 'release', 'tryAgain'], target: '.open' },
      {
        guard: 'isNewerStop',
        actions: [
          'takeRun',
          'forgetOrder',
          { type: 'explain', params: 'Its task was stopped. The pull request stays open.' },
        ],
        target: '.ended.stopped',
      },
      ignored,
    ],
    retry: ignored,
    saw: ignored,
    'did-not-merge': ignored,
    'confirmation-ended': ignored,
    'may-merge': refused('Nobody has asked for this merge.'),
    confirm: refused('No fixes are waiting to be confirmed.'),
    merge: refused('This pull request is not being followed. Retry its task, or merge it yourself.'),
  },
  states: {
    new: {},

    open: {
      type: 'parallel',
      entry: needs('idle'),
      always: [
        { guard: 'wasMerged', actions: 'conclude', target: 'ended.merged' },
        { guard: 'wasClosed', actions: 'conclude', target: 'ended.closed' },
      ],
      on: { saw: { guard: 'isLookout', actions: 'takeNews' } },
      states: {
        watching: {
          initial: 'seeking',
          states: {
            seeking: {
              ...seeking,
              after: lapse,
              states: {
                ...seeking.states,
                waiting: {
                  ...seeking.states.waiting,
                  description:
                    "Waiting for a second agent: no author may watch. The author's node looks out for a merge",
                },
                lost: {
                  ...seeking.states.lost,
                  description: 'The watcher was lost, and its review is being reassigned',
                },
              },
            },
            held: {
              ...held,
              entry: 'lookAfresh',
              initial: 'deciding',
              on: {
                ...held.on,
                permit: [{ guard: 'holdsDuty', actions: 'permit' }, fenced],
                // The head is the watcher's to report.
                saw: { guard: 'isLookout', actions: 'takeEnding' },
              },
              states: {
                deciding: {
                  always: [
                    on('first-check', 'waitingForFirstCheck'),
                    on('check', 'runningCheckCommand'),
                    on('fix', 'fixing'),
                    on('review', 'reviewing'),
                    on('await-confirmation', 'confirmingFixes'),
                    on('await-person', 'readyForPerson'),
                    on('merge', 'merging'),
                    { ...on('give-up', '#needsInput'), actions: 'giveUp' },
                    { target: 'followingChecks' },
                  ],
                },
                followingChecks: decideAgain,
                waitingForFirstCheck: {
                  ...decideAgain,
                  after: { checksGrace: { actions: 'stopExpectingChecks' } },
                },
                runningCheckCommand: decideAgain,
                fixing: decideAgain,
                reviewing: decideAgain,
                confirmingFixes: {
                  ...decideAgain,
                  description:
                    "Nobody approves their own commits: another agent or an admin confirms the watcher's",
                  entry: 'askForConfirmation',
                  exit: 'callOffConfirmation',
                  after: { anHour: { actions: 'sayUnconfirmed' }, ...lapse },
                  on: {
                    'confirmation-ended': { actions: 'takeConfirmation' },
                    confirm: [{ guard: 'isForHead', actions: 'confirm' }, headMoved],
                  },
                },
                readyForPerson: { ...decideAgain, entry: 'sayReady' },
                merging: decideAgain,
              },
            },
            needsInput: {
              id: 'needsInput',
              entry: 'sayNeedsPerson',
              after: lapse,
              on: {
                retry: { actions: 'tryAgain', target: 'seeking' },
                steer: { guard: 'hasNewReplies', actions: ['steer', 'tryAgain'], target: 'seeking' },
              },
            },
            // A watch is over only when its pull request is, whatever its holder reports.
            interrupted: { id: 'failed', always: 'needsInput' },
            dropped: { id: 'done', always: 'seeking' },
          },
        },

        mergeOrder: {
          initial: 'none',
          states: {
            none: { on: { merge: [{ guard: 'isForHead', actions: 'order', target: 'given' }, headMoved] } },
            given: {
              description: 'An admin has asked for the merge, and a node carries it out',
              after: { mergePatience: { actions: 'dropOrder', target: 'none' } },
              on: {
                merge: ignored,
                'may-merge': { guard: 'isOrdered', ...ignored },
                'did-not-merge': { guard: 'isOrdered', actions: 'dropOrder', target: 'none' },
              },
            },
          },
        },
      },
    },

    ended: {
      initial: 'stopped',
      entry: needs('ended'),
      on: { standing: { actions: tellChannel }, decline: ignored },
      states: {
        merged: {
          entry: tellTask(({ ending }) => ({ type: 'pull-ended', news: ending as PullNews })),
          on: { run: ignored },
        },
        closed: {
          entry: tellTask(({ ending }) => ({ type: 'pull-ended', news: ending as PullNews })),
          on: { run: ignored },
        },
        stopped: {},
      },
    },
  },
});

export const watchChart: Chart = {
  kind: 'watch',
  machine,
  Event: WatchEvent,
  Context: WatchContext,
  blank: blankWatch,
  inEra,
  migrations: [],
};
