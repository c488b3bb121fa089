import { setTimeout as sleep } from 'node:timers/promises';
import { assign, setup } from 'xstate';
import { z } from 'zod';
import { createRuntime } from '../../src/actors/runtime.ts';
import type { World } from '../../src/actors/world.ts';
import { effects, ignored, refused } from '../../src/machines/effects.ts';
import type { Chart } from '../../src/protocol/chart.ts';
import type { Entry, Letter, Log, StepRecord } from '../../src/protocol/records.ts';

const Context = z.object({ holder: z.string().nullable(), count: z.number() });

const machine = setup({
  actions: effects,
  delays: { term: 1000 },
}).createMachine({
  id: 'seat',
  context: { holder: null, count: 0 },
  initial: 'free',
  on: {
    count: { actions: assign({ count: ({ context }) => context.count + 1 }) },
    break: {
      actions: assign(() => {
        throw new Error('The chart has a bug.');
      }),
    },
  },
  states: {
    free: { on: { take: { target: 'taken', actions: assign({ holder: ({ event }) => event.by }) } } },
    taken: {
      entry: { type: 'send', params: { to: 'seat.tally', event: { type: 'count' } } },
      after: { term: 'free' },
      on: {
        take: [
          { guard: ({ context, event }) => context.holder === event.by, ...ignored },
          refused('It is taken.'),
        ],
        leave: 'free',
      },
    },
  },
});

/** A seat that one may take for a second. Each taking is told to `seat.tally`. */
export const seatChart: Chart = {
  kind: 'seat',
  machine,
  Event: z.union([
    z.object({ type: z.literal('take'), by: z.string() }),
    z.object({ type: z.enum(['leave', 'count', 'break']) }),
  ]),
  Context,
  blank: () => ({ holder: null, count: 0 }),
  migrations: [],
};

export const letter = (type: string, fields = {}, to = 'seat.a'): Letter => ({
  to,
  from: 'hub',
  event: { type, ...fields },
});

export function runtimeOn(log: Log, chart = seatChart) {
  const commits: Entry<StepRecord>[] = [];
  const world: World = {
    log,
    deliver: (each) => runtime.handle(each),
    now: Date.now,
    sleep,
    random: Math.random,
  };
  const runtime = createRuntime({
    hub: 'test',
    charts: [chart],
    world,
    onCommit: (entry) => commits.push(entry),
  });
  return {
    world,
    commits,
    handle: (each: Letter) => runtime.handle(each),
    send: (...args: Parameters<typeof letter>) => runtime.handle(letter(...args)),
  };
}
