import './world/edges.ts';
import { setImmediate } from 'node:timers/promises';
import { MINUTE, SECOND } from '../../src/protocol/limits.ts';
import { whyNotAtRest } from './at-rest.ts';
import { chooseWeather, FAULTS, MOMENTS } from './faults.ts';
import { INVARIANTS } from './invariants/all.ts';
import { setUp } from './team.ts';
import { narrate, pathOf } from './trace.ts';
import { ASKS, DEEDS, tidyUp } from './workload.ts';
import { type Process, runningProcess } from './world/clock.ts';
import { createSimulation, type Options, type Simulation } from './world/simulation.ts';

const TIME_TO_REST = 5 * MINUTE;

/** Settles at the next such event, with the process in which it happened, or else after five seconds. */
const moment = ({ clock, on, outside }: Simulation, type: string) =>
  new Promise<Process | undefined>((resolve) => {
    let waiting = true;
    clock.after(5 * SECOND, outside, () => resolve(undefined));
    on(type, () => {
      const culprit = runningProcess();
      if (waiting) clock.after(0, outside, () => resolve(culprit));
      waiting = false;
    });
  });

/** After a delay, does something from a table of deeds or faults. */
async function draw(sim: Simulation, table, delay: number): Promise<void> {
  const { chance, clock } = sim;
  await clock.sleep(delay);
  const name = chance.weighted(table);
  const awaited = table[name].moment ?? (delay > 0 && chance.odds(0.5) && chance.pick(MOMENTS));
  const done = table[name].act(sim, awaited ? await moment(sim, awaited) : undefined);
  if (done !== undefined) sim.note(name);
  await done;
}

async function storm(sim: Simulation): Promise<void> {
  const { chance, clock } = sim;
  const length = chance.span(3 * SECOND, 30 * SECOND);
  const several = (table, count: number) =>
    Array.from({ length: count }, () => draw(sim, table, chance.between(1, length)));
  sim.weather = chooseWeather(sim);
  const all = [
    draw(sim, ASKS, 0),
    ...several(DEEDS, chance.between(2, 6)),
    ...several(FAULTS, chance.between(1, 4)),
  ];
  await clock.sleep(length + chance.between(0, 20) * SECOND);
  // Pushes only save time, so a history without them has to come to rest without them too.
  sim.weather = { 'every push dropped': sim.weather['every push dropped'] };
  sim.emit('calm');
  sim.errands++;
  void Promise.all(all).then(() => sim.errands--);
}

async function comeToRest(sim: Simulation): Promise<void> {
  const end = sim.clock.time() + TIME_TO_REST;
  sim.clock.after(TIME_TO_REST + MINUTE, sim.outside, () => sim.fail('A person never got an answer.'));
  for (let obstacle; (obstacle = whyNotAtRest(sim)); await sim.clock.sleep(2 * SECOND)) {
    if (sim.clock.time() > end) return sim.fail(obstacle);
    await tidyUp(sim);
  }
  sim.emit('end');
}

/** Runs the history that a seed determines. Gives the first violation, or null. */
export async function runHistory(seed: number, options: Options = {}): Promise<string | null> {
  const sim = createSimulation(seed, options);
  if (options.onTrace) narrate(sim);
  for (const watch of INVARIANTS) watch(sim);
  sim.on('step', ({ actor, via = [], state }, before) => {
    sim.count('step');
    for (const each of [...(before ? [] : ['new']), ...via, state])
      sim.count(`${actor.split('.')[0]}: ${pathOf(each)}`);
  });

  let over = false;
  const threw = (error) => sim.fail(`Something threw: ${error?.stack ?? error}`);
  const live = async () => {
    await setUp(sim);
    await storm(sim);
    await comeToRest(sim);
    over = true;
  };
  sim.clock.after(0, sim.outside, () => void live().catch(threw));
  process.on('unhandledRejection', threw);
  await sim.clock.run(() => over || sim.violation !== null).catch(threw);
  // Rejections that nobody handled are reported once the event loop turns.
  await setImmediate();
  process.off('unhandledRejection', threw);
  for (const { views } of sim.hubs) views.close();
  return sim.violation;
}
