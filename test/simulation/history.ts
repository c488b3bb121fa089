import './world/edges.ts';
import { MINUTE, SECOND } from '../../src/protocol/limits.ts';
import { whyNotAtRest } from './at-rest.ts';
import { tidyDelivery } from './delivery.ts';
import { chooseWeather, MOMENTS } from './faults.ts';
import { INVARIANTS } from './invariants/all.ts';
import { MIXES, mixOf } from './mixes.ts';
import { setUp } from './team.ts';
import { narrate, pathsOf } from './trace.ts';
import { whatTrimChanges } from './trim.ts';
import { tidyUp } from './workload.ts';
import { type Process, runningProcess } from './world/clock.ts';
import { createSimulation, type Options, type Simulation } from './world/simulation.ts';

const TIME_TO_REST = 5 * MINUTE;

/** Settles at the next such event, with the process in which it happened, or else when faults stop or patience ends. */
const moment = ({ clock, on, outside }: Simulation, type: string, patience: number) =>
  new Promise<Process | undefined>((resolve) => {
    let waiting = true;
    clock.after(patience, outside, () => resolve(undefined));
    on('calm', () => resolve(undefined));
    on(type, () => {
      const culprit = runningProcess();
      if (waiting) clock.after(0, outside, () => resolve(culprit));
      waiting = false;
    });
  });

/** After a delay, does something from a table of deeds or faults. */
async function draw(sim: Simulation, table, delay: number): Promise<void> {
  const { chance, clock } = sim;
  const name = chance.weighted(table);
  const { moment: own, act } = table[name];
  await clock.sleep(own ? 0 : delay);
  const awaited = own ?? (delay > 0 && chance.odds(0.5) && chance.pick(MOMENTS));
  const done = act(sim, awaited ? await moment(sim, awaited, own ? MINUTE : 5 * SECOND) : undefined);
  if (done !== undefined) sim.note(name);
  await done;
}

async function storm(sim: Simulation): Promise<void> {
  const { chance, clock, mix } = sim;
  const length = chance.span(...mix.storm);
  const several = (table, count: number) =>
    Array.from({ length: count }, () => draw(sim, table, chance.between(1, length)));
  const first = draw(sim, mix.first, 0);
  if (mix.opening && chance.odds(0.8)) await moment(sim, mix.opening, 15 * SECOND);
  sim.weather = chooseWeather(sim);
  const all = [
    first,
    ...several(mix.deeds, chance.between(1, 5)),
    ...several(mix.faults, chance.between(1, 3)),
  ];
  await clock.sleep(length + chance.between(0, 3) * SECOND);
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
    await tidyDelivery(sim);
  }
  sim.emit('end');
}

/** Runs the history that a seed determines. Gives the first violation, or null. */
export async function runHistory(seed: number, options: Options = {}): Promise<string | null> {
  const sim = createSimulation(seed, options.mix ?? MIXES[mixOf(seed)], options);
  if (options.onTrace) narrate(sim);
  for (const watch of INVARIANTS) watch(sim);
  sim.on('step', ({ actor, via = [], state }, before) => {
    sim.count('step');
    for (const path of [...(before ? [] : ['new']), ...via, state].flatMap(pathsOf)) {
      const name = `${actor.split('.')[0]}: ${path}`;
      sim.count(name);
      sim.emit(name);
    }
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
  await new Promise((resolve) => setImmediate(resolve));
  process.off('unhandledRejection', threw);
  for (const { views } of sim.hubs) views.close();
  return (
    sim.violation ?? (sim.thorough || sim.sabotage.trim ? whatTrimChanges(sim, sim.sabotage.trim) : null)
  );
}
