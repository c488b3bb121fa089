// The other ways in which work comes about, and one in which it must not.

import { cardOf } from '../../src/protocol/ids.ts';
import { HOUR, LIMITS, MINUTE, SECOND } from '../../src/protocol/limits.ts';
import { isIn } from '../../src/views/snapshots.ts';
import { call, PROJECT } from './team.ts';
import { ASKS, post } from './workload.ts';
import type { Simulation } from './world/simulation.ts';

const anyTask = (sim: Simulation, fits) => sim.chance.pick(sim.store.actors('task').filter(fits))?.context;

/** It is next due in one or two minutes. */
function addSchedule(sim: Simulation, name: string) {
  const at = new Date(sim.clock.now() + 2 * MINUTE).toISOString().slice(11, 16);
  const project = sim.chance.pick([PROJECT, null]);
  return call(sim, 'addSchedule', {
    name,
    every: 'day',
    at,
    zone: 'UTC',
    project,
    text: `Tidy up <<${name}>>`,
  });
}

const WITH_A_SCHEDULE = [
  (sim, name) => call(sim, 'runSchedule', { name, key: sim.chance.id(6) }),
  (sim, name) => call(sim, 'setSchedule', { name, paused: true }),
  (sim, name) => call(sim, 'setSchedule', { name, paused: false }),
  (sim) => sim.clock.skip(2 * MINUTE),
  (sim) => sim.clock.skip(2 * HOUR),
  (sim) => sim.clock.skip(24 * HOUR),
];

async function keepSchedule(sim: Simulation): Promise<void> {
  const { chance, clock } = sim;
  const name = chance.id(6);
  await addSchedule(sim, name);
  for (let left = chance.between(2, 5); left > 0; left--) {
    await chance.pick([WITH_A_SCHEDULE[0], ...WITH_A_SCHEDULE])(sim, name);
    await clock.sleep(chance.span(10, 5 * SECOND));
  }
  if (chance.odds(0.5)) await call(sim, 'removeSchedule', { name });
}

export const ORIGIN_ASKS = { ...ASKS, 'keep a schedule': { weight: 9, act: keepSchedule } };

export const ORIGIN_DEEDS = {
  'keep a schedule': { weight: 6, act: keepSchedule },
  'add more than twenty schedules': {
    weight: 0.5,
    async act(sim: Simulation) {
      const names = Array.from({ length: LIMITS.schedules + 2 }, () => sim.chance.id(6));
      await Promise.all(names.map((name) => addSchedule(sim, name)));
      await Promise.all(names.map((name) => call(sim, 'removeSchedule', { name })));
    },
  },
  'send a follow-up': {
    weight: 12,
    act(sim: Simulation) {
      const task = anyTask(sim, ({ context }) => context.followUps.length > 0);
      return (
        task &&
        call(sim, 'sendFollowUp', { task: task.id, number: sim.chance.between(1, task.followUps.length) })
      );
    },
  },
  'go on from a finished task': {
    weight: 8,
    act(sim: Simulation) {
      const task = anyTask(sim, (each) => isIn(each, 'ended.done'));
      return task && post(sim, '@anyone One more thing', cardOf(task.id, 1));
    },
  },
  "post from an agent's account": {
    weight: 8,
    act(sim: Simulation) {
      const task = sim.chance.odds(0.5)
        ? anyTask(sim, (each) => isIn(each, 'held', 'ended', 'needsInput'))
        : undefined;
      const text = sim.chance.pick(['@anyone Do more', '@review Do more', 'Do more']);
      return call(sim, 'post', { key: sim.chance.id(6), text, replyTo: task && cardOf(task.id, 1) }, 'build');
    },
  },
};
