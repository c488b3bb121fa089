// What people do. To add work, add a deed, and to `tidyUp` whatever a person must do for it to finish.

import { cardOf, messageOf } from '../../src/protocol/ids.ts';
import { LIMITS, SECOND } from '../../src/protocol/limits.ts';
import { nameOf } from '../../src/rules/eligibility.ts';
import { isIn } from '../../src/views/snapshots.ts';
import { AGENTS, call, channelOf, PROJECT, setRole } from './team.ts';
import type { Simulation } from './world/simulation.ts';

/** Each text has a mark of its own, such as `<<k3x9a1>>`, by which it is followed into engines. */
export const markIn = (text: string) => /<<(\w+)>>/.exec(text)?.[1];

export async function post(sim: Simulation, words: string, replyTo?: string): Promise<void> {
  const key = sim.chance.id(6);
  const long = sim.chance.odds(0.05) ? ' and so on'.repeat(LIMITS.inlineCharacters / 8) : '';
  const send = async () => {
    const posted = await call(sim, 'post', { key, replyTo, text: `${words} <<${key}>>${long}` });
    if (posted) sim.emit('posted', key, posted);
  };
  sim.emit('posting', key);
  void send();
  if (!sim.chance.odds(0.15)) return;
  sim.errands++;
  await sim.clock.sleep(sim.chance.span(1, 10 * SECOND));
  sim.errands--;
  sim.note('message resent', key);
  await send();
}

const anyAgent = ({ chance, computers }: Simulation) =>
  chance.pick(computers.filter(({ identity }) => AGENTS.includes(identity))).identity;
const anyTag = ({ chance, mix }: Simulation) => (mix.hasRemote || chance.odds(0.75) ? `[${PROJECT}]` : '');
const tasksIn = (sim: Simulation, ...states: string[]) =>
  sim.store.actors('task').filter((task) => isIn(task, ...states));

/** Does it to any task in one of these states. */
export const press =
  (button: string, ...states: string[]) =>
  (sim: Simulation) => {
    const task = sim.chance.pick(tasksIn(sim, ...states));
    return task && call(sim, button, { task: task.context.id });
  };

/** Does one thing now and the other after a while. */
export const forAWhile = (begin, end) => async (sim: Simulation) => {
  const agent = anyAgent(sim);
  await begin(sim, agent);
  await sim.clock.sleep(sim.chance.span(100, 20 * SECOND));
  await end(sim, agent);
};

export const ASKS = {
  'ask one agent': { weight: 2, act: (sim) => post(sim, `@${anyAgent(sim)} ${anyTag(sim)} Mend it`) },
  'ask anyone': {
    weight: 4,
    act: (sim) => post(sim, `@${sim.chance.pick(['anyone', 'build'])} ${anyTag(sim)} Mend it`),
  },
  'ask several': { weight: 3, act: (sim) => post(sim, `@build @review ${anyTag(sim)} Split it`) },
};

/** A deed that finds nothing to act on gives undefined. */
export const DEEDS = {
  ...ASKS,
  steer: {
    weight: 24,
    act(sim: Simulation) {
      const parts = ['task', 'share', 'watch'].flatMap(sim.store.actors);
      const part = sim.chance.pick(
        parts.filter((each) => isIn(each, 'seeking', 'held', 'queued', 'needsInput', 'prOpen', 'open')),
      );
      if (!part) return;
      const { id, lease } = part.context;
      const toMessage = part.actor.startsWith('task.') && sim.chance.odds(0.3);
      const target = toMessage ? messageOf(id) : cardOf(id, sim.chance.pick(lease.cards).number);
      return Promise.all(
        Array.from({ length: sim.chance.between(1, 2) }, async (_, index) => {
          await sim.clock.sleep(index * sim.chance.span(1, SECOND));
          await post(sim, 'Also this', target);
        }),
      );
    },
  },
  stop: { weight: 5, act: press('stop', 'seeking', 'held', 'queued') },
  retry: { weight: 6, act: press('retry', 'ended.stopped', 'ended.failed', 'needsInput') },
  widen: { weight: 4, act: press('widen', 'seeking', 'queued') },
  'block an agent': {
    weight: 3,
    act: forAWhile(
      (sim, agent) => setRole(sim, agent, 'blocked'),
      (sim, agent) => setRole(sim, agent, 'allowed'),
    ),
  },
  'remove an agent': {
    weight: 3,
    act: forAWhile(
      (sim, agent) => call(sim, 'removeFromRoster', { agent }),
      (sim, agent) => call(sim, 'addToRoster', { agent }),
    ),
  },
  'switch the channel off': {
    weight: 2,
    act: forAWhile(
      (sim) => call(sim, 'setChannel', { enabled: false }),
      (sim) => call(sim, 'setChannel', { enabled: true }),
    ),
  },
  'ask more than ten': {
    weight: 0.4,
    act: (sim) =>
      Promise.all(Array.from({ length: LIMITS.places + 2 }, () => post(sim, '@anyone Answer it'))),
  },
};

/** Once faults have stopped: frees the agents, and retries what needs a person. */
export async function tidyUp(sim: Simulation): Promise<void> {
  const { state, context } = channelOf(sim);
  if (state !== 'on') await call(sim, 'setChannel', { enabled: true });
  for (const agent of context.agents) {
    if (!context.roster.includes(agent.id)) await call(sim, 'addToRoster', { agent: nameOf(agent) });
    const { role, deploy = false } = context.projects[0].roles[agent.id] ?? {};
    if (role === 'blocked' || deploy !== Boolean(sim.mix.deploys))
      await setRole(sim, nameOf(agent), 'allowed');
  }
  for (const { context: task } of tasksIn(sim, 'ended.stopped', 'ended.failed', 'needsInput'))
    await call(sim, 'retry', { task: task.id });
}
