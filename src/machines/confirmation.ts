import { assertEvent, assign, setup } from 'xstate';
import { z } from 'zod';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { Verdict } from '../protocol/duty.ts';
import { ConfirmationEvent } from '../protocol/events.ts';
import { numberOfPart, partAddress, partOf, taskOfPart } from '../protocol/ids.ts';
import { Pull } from '../protocol/pull.ts';
import { effects, ignored, type Letter, refused } from './effects.ts';
import { held, leaseDelays, leaseEvents, leaseLogic, planningThenWorking, seeking } from './lease-states.ts';
import { blankListed, Listed, listingActions, needs, tellChannel } from './listing.ts';
import { inEra } from './part.ts';
import { verdictOf } from './watch-rules.ts';

/** A step of a watch that another agent has to take, and so has a lease of its own. */
const ConfirmationContext = Listed.extend({
  pull: Pull.nullable(),
  commit: z.string(),
  verdict: Verdict.nullable(),
});
type ConfirmationContext = z.infer<typeof ConfirmationContext>;

type Event = Stamped<ConfirmationEvent>;

const blank = (id: string): ConfirmationContext => ({
  ...blankListed(id),
  pull: null,
  commit: '',
  verdict: null,
});

const lease = leaseLogic<ConfirmationContext, Event>((context, report) => {
  if (report.type !== 'did' || report.outcome.type !== 'reviewed') return { context, letters: [] };
  return {
    context: { ...context, verdict: verdictOf(context, context.commit, report.outcome) },
    letters: [],
  };
});

const tellWatch = {
  type: 'send',
  params: ({
    context: {
      id,
      verdict,
      lease: { reason },
    },
  }: {
    context: ConfirmationContext;
  }): Letter => ({
    to: partAddress(partOf(taskOfPart(id), 'watch')),
    event: { type: 'confirmation-ended', number: numberOfPart(id), verdict, reason: reason ?? '' },
  }),
} as const;

const machine = setup({
  types: { context: {} as ConfirmationContext, events: {} as Event },
  delays: leaseDelays,
  guards: lease.guards,
  actions: {
    ...effects,
    ...lease.actions,
    ...listingActions<ConfirmationContext, Event>(),
    open: assign(({ event }) => {
      assertEvent(event, 'open');
      const { request, ask, pull, commit, at: createdAt } = event;
      return { request, ask, pull, commit, createdAt };
    }),
  },
}).createMachine({
  id: 'confirmation',
  context: blank(''),
  initial: 'new',
  on: {
    ...leaseEvents,
    steer: refused('A review takes no steering.'),
    open: ignored,
    standing: { actions: 'takeStanding' },
    stop: { actions: { type: 'explain', params: 'It is not needed any more.' }, target: '.ended.stopped' },
  },
  states: {
    new: { on: { open: { actions: ['open', ...needs('idle')], target: 'seeking' }, stop: 'forestalled' } },
    seeking,
    held: { ...held, initial: 'planning', states: planningThenWorking },
    ended: {
      initial: 'done',
      entry: needs('ended'),
      on: { standing: { actions: tellChannel }, decline: ignored, stop: ignored },
      states: {
        done: { id: 'done', entry: tellWatch },
        givenUp: { id: 'needsInput', entry: tellWatch },
        failed: { id: 'failed', entry: tellWatch },
        stopped: {},
      },
    },
    forestalled: { description: 'It was called off before it was opened', on: { stop: ignored } },
  },
});

export const confirmationChart: Chart = {
  kind: 'confirmation',
  machine,
  Event: ConfirmationEvent,
  Context: ConfirmationContext,
  blank,
  inEra,
  migrations: [],
};
