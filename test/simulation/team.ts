// Who is in a history, and how its people reach a hub.

import { channelAddress } from '../../src/protocol/ids.ts';
import { SECOND } from '../../src/protocol/limits.ts';
import { Refusal } from '../../src/protocol/refusal.ts';
import { createComputer } from './world/computer.ts';
import { createHub, tokenHashOf } from './world/hub.ts';
import type { Simulation } from './world/simulation.ts';

export const AGENTS = ['build/laptop', 'review/server', 'build/desktop'];
export const PROJECT = 'site';
export const TARGETS = ['staging', 'staging', 'live'];
const DEED = { by: null, at: 0 };
const ACCOUNTS = { owner: 'person', build: 'machine', review: 'machine' };

/** The owner, or another account, calls the API until a hub answers. Null if it refuses. */
export async function call(sim: Simulation, route: string, input = {}, account = 'owner') {
  sim.errands++;
  try {
    for (; ; await sim.clock.sleep(SECOND)) {
      try {
        return await sim.callHub(sim.outside, account, route, { channel: sim.channel, ...input }, 5 * SECOND);
      } catch (error) {
        if (error instanceof Refusal && error.status < 500) return null;
        if (error instanceof TypeError) sim.fail(`The route ${route} threw: ${error.message}`);
      }
    }
  } finally {
    sim.errands--;
  }
}

export const channelOf = (sim: Simulation) => sim.store.actor(channelAddress(sim.channel));

export async function setRole(
  sim: Simulation,
  agent: string,
  role: string,
  deploy = Boolean(sim.mix.deploys),
) {
  if (await call(sim, 'setRole', { tag: PROJECT, agent, role, deploy })) sim.emit('role set', agent);
}

/** The first computer has every target, so that each deploy can be run in the end. */
function chooseSettings({ chance, mix, channel }: Simulation, isFirst: boolean) {
  const names = [...new Set(TARGETS)].filter(() => mix.deploys && (isFirst || chance.odds(0.7)));
  const bound = { channel, tag: PROJECT, repository: '/site', branch: 'main' };
  return {
    maxTasks: chance.between(1, 3),
    followUps: chance.pick(['open', 'open', 'write', 'never']),
    pullRequests: chance.pick(['merge', 'merge', 'merge', 'review', 'watch']),
    targets: names.map((name) => ({ ...bound, name, command: ['deploy'], secrets: ['TOKEN'] })),
  };
}

/** With one sign-in. */
function addAccount({ store }: Simulation, handle: string, kind: string): void {
  const [ownsHub, hash] = [kind === 'person', tokenHashOf(handle)];
  store.append(`account.${handle}`, {
    type: 'account',
    handle,
    kind,
    owner: ownsHub ? null : 'owner',
    ownsHub,
    ...DEED,
  });
  store.append(`device.${hash}`, { type: 'device', hash, account: handle, name: handle, at: 0 });
}

/** A further computer takes work for a while, is revoked, and runs on for a while more. */
export async function revokeGuest(sim: Simulation, ask: () => unknown): Promise<void> {
  const { chance, clock } = sim;
  const account = `g${chance.id(5)}`;
  addAccount(sim, account, 'machine');
  await clock.sleep(SECOND);
  const guest = createComputer(sim, `${account}/pc`, {});
  sim.computers.push(guest);
  guest.start();
  await clock.sleep(200);
  await call(sim, 'addToRoster', { agent: guest.identity });
  await ask();
  do await clock.sleep(chance.span(200, 5 * SECOND));
  while (!(await call(sim, 'revokeAgent', { agent: guest.identity })));
  await clock.sleep(chance.span(SECOND, 10 * SECOND));
  for (const gone of sim.computers.filter(({ identity }) => identity === guest.identity)) {
    sim.computers = sim.computers.filter((each) => each !== gone);
    gone.start = () => {};
    gone.losePower();
  }
}

/** One or two hubs, two or three agents on the roster, and a project. */
export async function setUp(sim: Simulation): Promise<void> {
  const { store, chance, clock, channel } = sim;
  for (const [handle, kind] of Object.entries(ACCOUNTS)) addAccount(sim, handle, kind);
  store.append(`member.${channel}.owner`, {
    type: 'member',
    channel,
    handle: 'owner',
    role: 'admin',
    ...DEED,
  });
  store.append(`member.${channel}.build`, {
    type: 'member',
    channel,
    handle: 'build',
    role: 'member',
    ...DEED,
  });
  sim.hubs = ['hub-a', 'hub-b'].slice(0, chance.odds(0.3) ? 2 : 1).map((name) => createHub(sim, name));
  for (const hub of sim.hubs) hub.start();
  await clock.sleep(1);

  const { process, coordinator } = sim.anyHub();
  const create = {
    to: channelAddress(channel),
    from: 'account.owner',
    event: { type: 'create', by: 'owner' },
  };
  await sim.network.request('web', sim.outside, process, SECOND, () => coordinator.tell(create));
  await clock.sleep(10);
  await call(sim, 'addProject', {
    tag: PROJECT,
    dirs: ['~/site'],
    ...(chance.odds(0.7) && { check: 'test' }),
  });
  await call(sim, 'setChannel', { enabled: true });

  sim.computers = AGENTS.slice(0, chance.odds(0.35) ? 3 : 2).map((identity, index) =>
    createComputer(sim, identity, chooseSettings(sim, index === 0)),
  );
  for (const computer of sim.computers) computer.start();
  await clock.sleep(100);
  for (const { identity } of sim.computers) await call(sim, 'addToRoster', { agent: identity });
  for (const { identity } of sim.computers)
    if (sim.mix.deploys && chance.odds(0.8)) await setRole(sim, identity, 'allowed');
  if (chance.odds(0.3)) await setRole(sim, chance.pick(sim.computers).identity, 'preferred');
}
