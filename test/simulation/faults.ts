// What goes wrong. Weather is the odds of small mishaps throughout a history, and a fault strikes once.

import { DAY, HOUR, SECOND } from '../../src/protocol/limits.ts';
import type { Process } from './world/clock.ts';
import { createComputer } from './world/computer.ts';
import { FAILURES } from './world/engine.ts';
import { TRAFFIC } from './world/network.ts';
import type { Simulation } from './world/simulation.ts';

/** The highest odds of each mishap. */
export const WEATHER: Record<string, number> = {
  ...Object.fromEntries(
    TRAFFIC.flatMap((kind) => ['lost', 'repeated', 'delayed'].map((how) => [`${kind} ${how}`, 0.25])),
  ),
  ...Object.fromEntries(Object.keys(FAILURES).map((name) => [name, 0.5])),
  "share's engine crashed": 1,
  'write lost': 0.1,
  'write stored but timed out': 0.15,
  'write stored late': 0.15,
  'session cannot be resumed': 0.5,
  'lead gives too many shares': 0.6,
  'engine asks': 0.3,
  'engine lacks a tool': 0.15,
  'engine names too many follow-ups': 0.03,
  'engine names a follow-up': 0.3,
  'engine changes nothing': 0.5,
  'review asks for changes': 0.6,
  'review without a verdict': 0.5,
  'check fails': 1,
  'no check starts': 1,
  'forge shows an old head': 0.8,
  'effect lands late': 0.4,
  'answer to an effect lost': 0.4,
  'merge refused': 0.5,
  'merge put off': 0.5,
  'secret missing': 0.3,
  'deploy command fails': 0.5,
};

/** Each history has only some kinds, since a kind that is always there hides what the others can do. */
export function chooseWeather({ chance, mix }: Simulation): Record<string, number> {
  const kinds = Object.entries(WEATHER).filter(() => chance.odds(0.35));
  const weather = {
    ...mix.weather,
    ...Object.fromEntries(kinds.map(([name, most]) => [name, most * chance.random()])),
  };
  return chance.odds(0.1) ? { ...weather, 'every push dropped': 1 } : weather;
}

/** As often well past a lease's term as within it. */
const aWhile = ({ chance }: Simulation) =>
  chance.odds(0.5) ? chance.span(50, 15 * SECOND) : chance.between(18, 35) * SECOND;

/** Strikes a running node: the one that has just done something, or else a busy one. */
const onNode = (strike) => (sim: Simulation, culprit?: Process) => {
  const running = sim.computers.filter(({ run }) => run && !run.stopping);
  const busy = running.filter(({ run }) => run.shift.tasks().length > 0);
  const computer =
    running.find(({ run }) => run.process === culprit) ?? sim.chance.pick(busy.length > 0 ? busy : running);
  return computer && strike(sim, computer, aWhile(sim));
};

const onHub = (strike) => (sim: Simulation) => {
  const hub = sim.chance.pick(sim.hubs.filter(({ run }) => run));
  return hub && strike(sim, hub, sim.chance.span(100, 30 * SECOND));
};

async function restart(sim: Simulation, victim, pause: number): Promise<void> {
  sim.trace(() => `  ${victim.run?.process.name} is killed for ${pause} ms`);
  victim.kill();
  await sim.clock.sleep(pause);
  victim.start();
}

async function freeze({ clock, trace }: Simulation, { run }, duration: number): Promise<void> {
  trace(() => `  ${run.process.name} is frozen for ${duration} ms`);
  run.process.frozenUntil = clock.time() + duration;
}

const pastItsLease = onNode((sim, computer) => freeze(sim, computer, sim.chance.between(21, 25) * SECOND));

async function cutOff(sim: Simulation, computer, duration: number): Promise<void> {
  const { run } = computer;
  sim.trace(() => `  ${run.process.name} is cut off for ${duration} ms`);
  run.process.cutOff = true;
  sim.clock.after(6 * SECOND, sim.outside, () => run.process.cutOff && computer.hangUp(run));
  await sim.clock.sleep(duration);
  run.process.cutOff = false;
}

async function duplicate(sim: Simulation, original, duration: number): Promise<void> {
  const copy = createComputer(sim, original.identity, original.settings, `${original.identity}'`);
  if (sim.chance.odds(0.5)) copy.disk.jobs = new Map(original.disk.jobs);
  sim.computers.push(copy);
  copy.start();
  await sim.clock.sleep(duration);
  const loser = sim.chance.pick(sim.computers.filter(({ identity }) => identity === original.identity));
  // Both are gone if they were a guest's.
  if (!loser) return;
  sim.computers = sim.computers.filter((each) => each !== loser);
  sim.trace(() => `  ${loser.run?.process.name} is gone for good`);
  loser.start = () => {};
  loser.losePower();
}

/**
 * Half of all deeds and faults wait for one of these, since the worst moments last only milliseconds. One
 * that names its own `moment` always waits for that.
 */
export const MOMENTS = ['asked', 'received', 'result', 'effect', 'verdict', 'engine started'];

/** A fault that finds nothing to strike gives undefined. Each undoes itself before it settles. */
export const FAULTS = {
  'agent killed': { weight: 3, act: onNode(restart) },
  'agent restarted': { weight: 3, act: onNode((sim, computer) => restart(sim, computer, 100)) },
  'agent frozen': { weight: 3, act: onNode(freeze) },
  'agent frozen past its lease as it finishes': {
    weight: 3,
    moment: 'collecting',
    act: pastItsLease,
  },
  'agent cut off': { weight: 4, act: onNode(cutOff) },
  'agent duplicated': { weight: 2, act: onNode(duplicate) },
  'agent replaced by its duplicate while away': {
    weight: 2,
    act: onNode((sim, computer, duration) =>
      Promise.all([
        sim.chance.pick([freeze, cutOff])(sim, computer, duration),
        duplicate(sim, computer, duration + 10 * SECOND),
      ]),
    ),
  },
  'agent stopped cleanly': {
    weight: 2,
    act: onNode(async (sim, computer, duration) => {
      computer.stop();
      while (computer.run?.stopping) await sim.clock.sleep(SECOND);
      await sim.clock.sleep(duration);
      computer.start();
    }),
  },
  'hub killed': { weight: 1, act: onHub(restart) },
  'hub frozen': { weight: 1, act: onHub(freeze) },
  'hub killed between commit and send': {
    weight: 2,
    act: onHub((sim, hub, pause) => {
      let armed = true;
      sim.on('calm', () => (armed = false));
      sim.on('step', ({ by, sends }) => {
        if (!armed || by !== hub.run?.process.name || sends.length === 0) return;
        armed = false;
        sim.note('letters left by a dead hub');
        hub.kill();
        sim.clock.after(pause, sim.outside, hub.start);
      });
      return true;
    }),
  },
  'hub loses its views': {
    weight: 0.5,
    act: onHub((sim, hub, pause) => {
      const restarted = restart(sim, hub, pause);
      hub.loseViews();
      return restarted;
    }),
  },
  'views lag': {
    weight: 2,
    act: onHub(({ clock }, hub, duration) => (hub.lagsUntil = clock.time() + duration / 3)),
  },
  'log unreachable from one hub': {
    weight: 1,
    act: onHub(({ clock }, hub, duration) => (hub.logAwayUntil = clock.time() + duration)),
  },
  'log unreachable': {
    weight: 1,
    act: onHub(({ clock, hubs }, _, duration) =>
      hubs.map((hub) => (hub.logAwayUntil = clock.time() + duration)),
    ),
  },
  'hours pass': { weight: 1.5, act: async ({ clock, chance }) => clock.skip(chance.between(1, 12) * HOUR) },
  'a week passes with an agent away': {
    weight: 0.7,
    act: onNode(async (sim, computer) => {
      computer.kill();
      await sim.clock.sleep(24 * SECOND);
      for (const duration of [2 * HOUR, 7 * DAY]) {
        sim.clock.skip(duration);
        await sim.clock.sleep(2 * SECOND);
      }
      computer.start();
    }),
  },
};

export const CONFIRMATION_FAULTS = {
  'engines fail as fixes are confirmed': {
    weight: 10,
    moment: 'session of a confirmation',
    // The calm brings weather of its own.
    act: ({ weather }, culprit) => culprit && (weather['engine failed for good'] = 1),
  },
  'agent frozen as fixes are confirmed': {
    weight: 40,
    moment: 'session of a confirmation',
    act: pastItsLease,
  },
};

export const FORGE_FAULTS = {
  'rate limit': { weight: 3, act: (sim) => (sim.remote.limitedUntil = sim.clock.time() + aWhile(sim)) },
  'token refused': {
    weight: 3,
    act: onNode(async ({ clock }, computer, duration) => {
      computer.signedOut = true;
      await clock.sleep(duration);
      computer.signedOut = false;
    }),
  },
  'agent killed at an effect': { weight: 5, moment: 'effect', act: onNode(restart) },
};

export const DEPLOY_FAULTS = {
  'agent frozen as it prepares a deploy': { weight: 4, moment: 'deploy: held.handedOff', act: pastItsLease },
  'agent killed in mid-deploy': { weight: 5, moment: 'deploy started', act: onNode(restart) },
  'power lost in mid-deploy': {
    weight: 4,
    moment: 'deploy started',
    act: onNode((sim, computer, pause) => {
      computer.losePower();
      return restart(sim, computer, pause);
    }),
  },
};
