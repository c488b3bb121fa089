import { assertEvent, assign, setup } from 'xstate';
import { z } from 'zod';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { ShareEvent, type ShareStanding } from '../protocol/events.ts';
import { numberOfPart } from '../protocol/ids.ts';
import { LIMITS, MINUTE } from '../protocol/limits.ts';
import type { Reply, ShareOutcome } from '../protocol/wanted.ts';
import { currentCard } from './card.ts';
import { applying, effects, ignored, type Letter, refused } from './effects.ts';
import { held, leaseDelays, leaseEvents, leaseLogic, planningThenWorking, seeking } from './lease-states.ts';
import { newReplies, type On, repliesIn } from './lease.ts';
import { blankPart, endedFor, inEra, isUnopened, Part, toTask } from './part.ts';

const ShareContext = Part.extend({ standingRevision: z.int() });
type ShareContext = z.infer<typeof ShareContext>;

type Event = Stamped<ShareEvent>;

const blankShare = (id: string): ShareContext => ({ ...blankPart(id), standingRevision: -1 });

const withStanding = (
  share: ShareContext,
  { revision, candidates, leaseTerm }: ShareStanding,
): ShareContext =>
  revision <= share.standingRevision
    ? share
    : { ...share, standingRevision: revision, lease: { ...share.lease, candidates, term: leaseTerm } };

const passOn = (share: ShareContext, replies: Reply[]): Letter[] =>
  replies.length === 0 ? [] : [{ to: toTask(share), event: { type: 'steer', replies } }];

const tellLead = (ending: ShareOutcome['ending']) =>
  ({
    type: 'send',
    params: ({ context }: { context: ShareContext }): Letter => {
      const { cards, reason, checkpoint, authors } = context.lease;
      const { agentName, result } = currentCard(cards);
      const text = (ending === 'done' ? result : reason?.slice(0, LIMITS.inlineCharacters)) ?? '';
      const number = numberOfPart(context.id);
      return {
        to: toTask(context),
        event: {
          type: 'share-ended',
          number,
          outcome: { ending, agentName, text, bundle: checkpoint, authors },
        },
      };
    },
  }) as const;

const lease = leaseLogic<ShareContext, Event>((context, report) => ({
  // A result with no bundle has no changes, whatever a checkpoint held on the way.
  context:
    report.type === 'finished' && !report.bundle
      ? { ...context, lease: { ...context.lease, checkpoint: null } }
      : context,
  letters: report.type === 'follow-up' ? [{ to: toTask(context), event: report }] : [],
}));
const apply = applying<ShareContext, Event>();

const machine = setup({
  types: { context: {} as ShareContext, events: {} as Event },
  delays: { ...leaseDelays, aMinute: MINUTE },
  guards: { ...lease.guards, isUnopened },
  actions: {
    ...effects,
    ...lease.actions,
    open: assign(({ context, event }) => {
      assertEvent(event, 'open');
      const { request, shelf, bundle: checkpoint, at: createdAt } = event;
      return withStanding(
        { ...context, createdAt, request, lease: { ...context.lease, shelf, checkpoint } },
        event.standing,
      );
    }),
    takeStanding: assign(({ context, event }) => {
      assertEvent(event, 'standing');
      return withStanding(context, event.standing);
    }),
    explain: assign(({ context, event }, reason: string) => endedFor(context, reason, event.at)),
    // Replies that its engine never had go to the lead.
    passOnUnread: apply((share) => ({
      context: share,
      letters: passOn(share, repliesIn(share.lease.steering.slice(share.lease.delivered))),
    })),
    passOnLate: apply((share, event: On<'steer'>) => ({
      context: share,
      letters: passOn(share, newReplies(share.lease, event)),
    })),
  },
}).createMachine({
  id: 'share',
  context: blankShare(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    open: ignored,
    standing: { actions: 'takeStanding' },
    stop: { actions: { type: 'explain', params: 'Its task has ended.' }, target: '#stopped' },
  },
  states: {
    new: {
      on: { open: { actions: 'open', target: 'seeking' }, steer: refused('There is no such share.') },
    },

    seeking: {
      ...seeking,
      after: {
        aMinute: {
          actions: {
            type: 'explain',
            params: 'Nobody took this share within a minute, so it went back to the lead.',
          },
          target: 'ended.returned',
        },
      },
    },

    held: { ...held, initial: 'planning', states: planningThenWorking },

    ended: {
      initial: 'done',
      entry: 'passOnUnread',
      on: {
        // The stop overtook it.
        open: { guard: 'isUnopened', actions: 'open' },
        steer: { actions: 'passOnLate' },
        standing: ignored,
        decline: ignored,
        stop: ignored,
      },
      states: {
        done: { id: 'done', entry: tellLead('done') },
        returned: { entry: tellLead('returned') },
        givenUp: {
          id: 'needsInput',
          description: 'Its lead decides, where a task would need a person',
          entry: tellLead('failed'),
        },
        failed: { id: 'failed', entry: tellLead('failed') },
        stopped: { id: 'stopped', entry: tellLead('stopped') },
      },
    },
  },
});

export const shareChart: Chart = {
  kind: 'share',
  machine,
  Event: ShareEvent,
  Context: ShareContext,
  blank: blankShare,
  inEra,
  migrations: [],
};
