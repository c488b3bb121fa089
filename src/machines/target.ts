import { assertEvent, assign, setup } from 'xstate';
import { z } from 'zod';
import type { Chart, Stamped } from '../protocol/chart.ts';
import { TargetEvent } from '../protocol/events.ts';
import { partAddress } from '../protocol/ids.ts';
import { effects, type Letter } from './effects.ts';

/** One project's deploy target, which takes one deploy at a time. */
const TargetContext = z.object({
  /** The first has the turn. */
  queue: z.array(z.string()),
  turn: z.int(),
  /** The commit of the last deploy whose command ran, which no older one may follow. */
  last: z.string().nullable(),
  lastFailed: z.boolean(),
});
type TargetContext = z.infer<typeof TargetContext>;

const blank = (): TargetContext => ({ queue: [], turn: 0, last: null, lastFailed: false });

const machine = setup({
  types: { context: {} as TargetContext, events: {} as Stamped<TargetEvent> },
  guards: {
    hasQueue: ({ context }) => context.queue.length > 0,
    hasTurn: ({ context, event }) => event.deploy === context.queue[0],
  },
  actions: {
    ...effects,
    queue: assign(({ context, event }) => ({ queue: [...new Set([...context.queue, event.deploy])] })),
    nextTurn: assign(({ context }) => ({ turn: context.turn + 1 })),
    leave: assign(({ context, event }) => {
      assertEvent(event, 'leave');
      // A late repeat can put an ended deploy into the queue again. Its commit is from an earlier turn.
      const last =
        event.started?.turn === context.turn
          ? { last: event.started.commit, lastFailed: event.started.failed }
          : {};
      return { queue: context.queue.filter((deploy) => deploy !== event.deploy), ...last };
    }),
  },
}).createMachine({
  id: 'target',
  context: blank(),
  initial: 'free',
  on: { queue: { actions: 'queue' }, leave: { actions: 'leave' } },
  states: {
    free: { always: { guard: 'hasQueue', target: 'taken' } },
    taken: {
      entry: [
        'nextTurn',
        {
          type: 'send',
          params: ({ context }): Letter => ({
            to: partAddress(String(context.queue[0])),
            event: {
              type: 'turn',
              number: context.turn,
              after: context.last,
              afterFailed: context.lastFailed,
            },
          }),
        },
      ],
      on: { leave: { guard: 'hasTurn', actions: 'leave', target: 'free' } },
    },
  },
});

export const targetChart: Chart = {
  kind: 'target',
  machine,
  Event: TargetEvent,
  Context: TargetContext,
  blank,
  migrations: [],
};
