import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { createAccounts } from '../accounts/accounts.ts';
import type { World } from '../actors/world.ts';
import { fetchProse, unlessMissing } from '../bus/blobs.ts';
import { agentJwt, type BusKeys } from '../bus/credentials.ts';
import { connectHub } from '../bus/hub-side.ts';
import { openNodeDoor } from '../bus/node-door.ts';
import { isLocal } from '../bus/servers.ts';
import type { Entry } from '../protocol/records.ts';
import { LiveActivity, UPLINK } from '../protocol/uplink.ts';
import { coalesce } from '../system/coalesce.ts';
import { randomId } from '../system/ids.ts';
import type { Reader } from '../views/card-view.ts';
import { spellOut } from '../views/message-view.ts';
import type { MessageRow } from '../views/queries.ts';
import { openViews, ViewsDamaged } from '../views/views.ts';
import { createAttachments } from './attachments.ts';
import { passBusThrough } from './bus-door.ts';
import { createCoordinator } from './coordinator.ts';
import { createFeeds } from './feed.ts';
import { createHttp } from './http.ts';
import { createNodeDesk } from './node-desk.ts';
import { createNotifier } from './notifications/notifier.ts';
import type { Health } from './operations/health.ts';
import { createOperations } from './operations/operations.ts';
import { createPorts, type TeamPort } from './ports.ts';
import type { Services } from './services.ts';

const SWEEP_INTERVAL = 250;
const TICK_INTERVAL = 500;
const TIDY_INTERVAL = 60_000;
/** With this many records to read at its start, a hub gathers them into large commits, which write less. */
const FAR_BEHIND = 10_000;
const REBUILD_GATHERING = 250;

export interface HubOptions {
  servers: string[];
  keys: BusKeys;
  viewsFile: string;
  /** On loopback, tried in order. 0 is any free one. With none it is the team's. */
  ports: number[];
  team?: TeamPort;
  /** Set for a hub of `muster cluster init`, whose nodes reach the bus through any of these. */
  hubs?: string[];
  logger: Logger;
  health: Health;
  metricsToken: string;
  onProgress(line: string): void;
  useScriptedAgent?: Services['useScriptedAgent'];
  demo?: Services['demo'];
}

export interface Hub {
  /** On loopback. `services.url()` is the one for links. */
  url: string;
  services: Services;
  /** Rejects if the hub cannot go on. */
  failed: Promise<never>;
  stop(): Promise<void>;
}

/** Wires a hub to its bus, its views and its port. It is ready once its views have caught up. */
export const startHub = (options: HubOptions): Promise<Hub> =>
  assemble(options).catch((error: unknown) => {
    if (error instanceof ViewsDamaged) return assemble(options);
    throw error;
  });

async function assemble(options: HubOptions): Promise<Hub> {
  const { servers, keys, hubs, logger } = options;
  const bus = await connectHub(servers, keys);
  const { log, chunks, endAtStart: end } = bus;
  let fail!: (error: unknown) => void;
  const failed = new Promise<never>((_, reject) => (fail = reject));
  const views = openViews(options.viewsFile, { identity: bus.logIdentity, end }, fail);
  const door = openNodeDoor(bus.connection);
  const stopping = new AbortController();
  const { signal } = stopping;
  const world: World = {
    log,
    deliver: (letter) => bus.deliver(letter),
    now: Date.now,
    sleep,
    random: Math.random,
  };
  const hub = randomId(8);
  const operations = createOperations({ ...options, hub, bus, views });
  const coordinator = createCoordinator({
    hub,
    world,
    views,
    push: door.push,
    purge: chunks.purge,
    shelves: chunks.shelves,
  });
  const server = createServer();
  const ports = createPorts(server, options.team);

  let arrived: Entry[] = [];
  function absorbArrived(): void {
    const entries = arrived;
    arrived = [];
    try {
      if (signal.aborted) return;
      coordinator.absorb(entries);
      operations.note(entries);
    } catch (error) {
      // Views that skipped a record would be wrong from then on.
      stopping.abort();
      fail(error);
    }
  }
  void log.follow({
    signal,
    cursor: () => arrived.at(-1)?.position ?? views.position(),
    onEntry(entry) {
      if (arrived.push(entry) > 1) return;
      if (end - entry.position > FAR_BEHIND) setTimeout(absorbArrived, REBUILD_GATHERING);
      else setImmediate(absorbArrived);
    },
  });

  async function stop(): Promise<void> {
    ports.stopListening();
    await operations.finish({ patiently: !signal.aborted });
    // Saves the next start from sending letters again. Damaged views cannot be swept.
    if (!signal.aborted) await Promise.resolve().then(coordinator.sweep).catch(fail);
    stopping.abort();
    ports.close();
    await Promise.race([bus.connection.drain(), sleep(1000, null, { ref: false })]).catch(() => null);
    await bus.connection.close();
    views.close();
  }

  let urls = { local: '', team: '' };
  const catchUp = async () => coordinator.reach(await log.end());
  const reader: Reader = {
    snapshots: views.snapshots,
    latestOf: views.latestOf,
    text: (prose) => fetchProse(chunks, prose),
  };
  async function index(): Promise<void> {
    const textOf = async (row: MessageRow) => (await spellOut(row, reader).catch(unlessMissing))?.text ?? '';
    for (const end = views.position(); !signal.aborted && views.search.position() < end; await sleep(0))
      await views.search.advance(textOf, signal);
  }
  const services: Services = {
    log,
    chunks,
    views,
    coordinator,
    catchUp,
    reader,
    index: coalesce(index),
    accounts: createAccounts(log, Date.now),
    now: Date.now,
    url: () => urls.team,
    pin: options.team?.pin,
    hubs,
    leaving: operations.leaving,
    busAccess: async (agent, publicKey) => ({
      servers: hubs ? [] : servers,
      hubs,
      jwt: await agentJwt(keys, agent, publicKey),
    }),
    useScriptedAgent: options.useScriptedAgent,
    demo: options.demo,
  };
  const feeds = createFeeds(services);
  operations.serveHttp(server, createHttp(services, operations.watchFeeds(feeds), logger));
  passBusThrough(server, services, hubs ? servers : servers.filter(isLocal), keys.ca);

  try {
    while (!(await Promise.race([failed, views.until(() => views.position() >= end, { patience: 2000 })]))) {
      options.onProgress(`Reading the log: ${Math.floor((100 * views.position()) / end)}%`);
    }
    urls = await ports.open(options.ports);
  } catch (error) {
    await stop();
    throw error;
  }

  operations.serveActors(coordinator.handle);
  operations.serveNodes(door, createNodeDesk({ ...services, ping: door.ping }));
  door.overhear('heartbeat', UPLINK.heartbeat.request, coordinator.hear);
  door.overhear('activity', LiveActivity, feeds.show);

  const repeat = async (interval: number, work: (elapsed: number) => unknown) => {
    for (let last = performance.now(); !signal.aborted; await sleep(interval, null, { ref: false })) {
      const elapsed = performance.now() - last;
      last += elapsed;
      await work(elapsed);
    }
  };
  repeat(SWEEP_INTERVAL, coordinator.sweep).catch(fail);
  repeat(TICK_INTERVAL, coordinator.tick).catch(fail);
  repeat(TICK_INTERVAL, createNotifier(services)).catch(fail);
  repeat(TIDY_INTERVAL, coordinator.tidy).catch(fail);
  const attachments = createAttachments(services);
  // What the bus does not let these finish is left for the next time. Neither competes with the start.
  const upkeep = () => Promise.allSettled([attachments.tidy(), services.index()]);
  sleep(TIDY_INTERVAL, null, { ref: false })
    .then(() => repeat(TIDY_INTERVAL, upkeep))
    .catch(fail);

  operations.begin(urls.team);
  return { url: urls.local, services, failed, stop };
}
