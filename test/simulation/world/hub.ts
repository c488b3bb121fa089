// A hub's real coordinator, node desk, routes and views, wired as `src/hub/hub.ts` wires them.

import { createAccounts } from '../../../src/accounts/accounts.ts';
import { visibleTo } from '../../../src/accounts/visibility.ts';
import { fetchProse } from '../../../src/bus/blobs.ts';
import { createCoordinator } from '../../../src/hub/coordinator.ts';
import { createNodeDesk } from '../../../src/hub/node-desk.ts';
import { accessRoutes } from '../../../src/hub/routes/access.ts';
import { agentRoutes } from '../../../src/hub/routes/agents.ts';
import { channelRoutes } from '../../../src/hub/routes/channels.ts';
import { chatRoutes } from '../../../src/hub/routes/chat.ts';
import { deliveryRoutes } from '../../../src/hub/routes/delivery.ts';
import { scheduleRoutes } from '../../../src/hub/routes/schedules.ts';
import { workRoutes } from '../../../src/hub/routes/work.ts';
import { deviceOf } from '../../../src/protocol/ids.ts';
import { MINUTE, SECOND } from '../../../src/protocol/limits.ts';
import { openViews } from '../../../src/views/views.ts';
import type { Process } from './clock.ts';
import type { Simulation } from './simulation.ts';

export type Hub = ReturnType<typeof createHub>;

export const tokenHashOf = (account: string) => Buffer.from(account).toString('hex').padEnd(64, '0');

const newViews = () => openViews(':memory:', { identity: 'simulation', end: 0 });

/** An idle hub asks these at every tick, and the answer changes only with the views' position. */
function remembered(views, query) {
  let [position, answer] = [-1, undefined];
  return () => (position === (position = views.position()) ? answer : (answer = query()));
}

/** One run of a hub's process. */
function assemble(sim: Simulation, hub: Hub, process: Process) {
  const { clock, chance, network, store } = sim;
  const { log, chunks } = store.connect(process, hub.reachesLog);
  const timers = remembered(hub.views, () => hub.views.timersDue(Number.MAX_SAFE_INTEGER));
  const unsent = remembered(hub.views, () => hub.views.unsent(Number.MAX_SAFE_INTEGER));
  const views = {
    ...hub.views,
    onlineAgents: remembered(hub.views, hub.views.onlineAgents),
    runningLeases: remembered(hub.views, hub.views.runningLeases),
    timersDue: (time: number) => timers().filter(({ event }) => event.due <= time),
    unsent: (time: number) => (unsent().length > 0 ? hub.views.unsent(time) : []),
    // The views outlive this run, as their file does, and must not wake it once it is dead.
    until: (condition, wait) => hub.views.until(() => !process.dead && condition(), wait),
  };

  function deliver(letter) {
    const to = sim.anyHub();
    return network
      .request('letter', process, to?.process, 3 * SECOND, () => to.coordinator.handle(letter))
      .catch((error) => ({ type: 'unavailable', reason: error.message }));
  }

  const coordinator = createCoordinator({
    hub: process.name,
    world: { log, deliver, now: clock.now, sleep: clock.sleep, random: chance.random },
    views,
    charts: sim.sabotage.charts,
    purge: chunks.purge,
    shelves: chunks.shelves,
    push(_agent, boot, wanted) {
      const line = sim.lines.get(boot);
      if (!sim.happens('every push dropped'))
        network.send('push', process, line?.process, () => line.push(wanted));
    },
  });
  const catchUp = async () => coordinator.reach(await log.end());
  const ping = (_agent, boot) =>
    network.request('call', process, sim.lines.get(boot)?.process, 2 * SECOND, () => true).catch(() => false);
  const services = {
    log,
    chunks,
    views,
    coordinator,
    catchUp,
    now: clock.now,
    url: () => 'https://hub',
    reader: {
      snapshots: views.snapshots,
      latestOf: views.latestOf,
      text: (prose) => fetchProse(chunks, prose),
    },
    accounts: { ...createAccounts(log, clock.now), reserveName: async (_account, name) => name },
    busAccess: async () => ({ servers: [], jwt: '' }),
  };
  const routes = {
    ...chatRoutes(services),
    ...scheduleRoutes(services),
    ...workRoutes(services),
    ...channelRoutes(services),
    ...agentRoutes(services),
    ...deliveryRoutes(services),
    ...accessRoutes(services),
  };

  let following = false;
  function follow(): void {
    if (following) return;
    following = true;
    clock.after(Math.max(chance.between(1, 5), hub.lagsUntil - clock.time()), process, () => {
      following = false;
      if (!hub.reachesLog()) clock.after(SECOND, process, follow);
      else coordinator.absorb(store.entries.slice(views.position()));
    });
  }

  async function keepTime() {
    for (let last = clock.time(); ; await clock.sleep(SECOND)) {
      const elapsed = clock.time() - last;
      last += elapsed;
      await coordinator.tick(elapsed);
    }
  }

  coordinator.absorb(store.entries.slice(views.position()));
  clock.every(SECOND, process, coordinator.sweep);
  clock.every(MINUTE, process, coordinator.tidy);
  void keepTime();

  return {
    process,
    coordinator,
    follow,
    desk: createNodeDesk({ ...services, ping }),
    route: (name: string, input, account: string) =>
      routes[name](input, visibleTo(views.account(account), views, deviceOf(tokenHashOf(account)))),
  };
}

export function createHub(sim: Simulation, name: string) {
  const { clock, chance } = sim;
  let runs = 0;
  const hub = {
    name,
    views: newViews(),
    /** Undefined while it is down. */
    run: undefined as ReturnType<typeof assemble> | undefined,
    lagsUntil: 0,
    logAwayUntil: 0,
    reachesLog: () => clock.time() >= hub.logAwayUntil,

    start(): void {
      const process = {
        name: `${name}#${++runs}`,
        skew: chance.between(-200, 200),
        edges: { randomId: chance.id },
      };
      clock.after(0, process, () => {
        if (!hub.reachesLog()) clock.after(SECOND, process, hub.start);
        else hub.run ??= assemble(sim, hub, process);
      });
    },
    kill(): void {
      if (hub.run) hub.run.process.dead = true;
      hub.run = undefined;
    },
    /** While it is down. */
    loseViews(): void {
      hub.views.close();
      hub.views = newViews();
    },
  };
  sim.on('stored', () => hub.run?.follow());
  return hub;
}
