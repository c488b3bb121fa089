import { existsSync } from 'node:fs';
import { type BusKeys, createBusKeys } from '../../bus/credentials.ts';
import { awaitBus } from '../../bus/pass-through.ts';
import { superviseServer } from '../../bus/server.ts';
import { safely } from '../../bus/servers.ts';
import { inheritKey } from '../../hub/cluster/inherited-key.ts';
import { readMembership } from '../../hub/cluster/membership.ts';
import { signInOwner } from '../../hub/first-run.ts';
import { type Hub, type HubOptions, startHub } from '../../hub/hub.ts';
import { createHealth, serveHealth } from '../../hub/operations/health.ts';
import { openLogger } from '../../hub/operations/logger.ts';
import { metricsTokenIn } from '../../hub/operations/metrics-token.ts';
import { linkTo } from '../../hub/routes/accounts.ts';
import { findNatsServer } from '../../programs/nats-server.ts';
import type { Home } from '../../system/home.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { takeLock } from '../../system/lock.ts';
import { hashOf } from '../../system/secret.ts';
import { type Device, readSignIn, updateSignIn } from '../../system/sign-in.ts';
import type { ListenAddress } from '../addresses.ts';
import { openBrowser } from '../browser.ts';
import { styled, tell } from '../terminal.ts';
import { type Lifetime, sayReady } from './lifetime.ts';
import { checkServing, noteServing, planTeamPort, type Serving } from './serving.ts';

const USUAL_PORT = 4600;

export interface OwnHubOptions extends Serving, Pick<HubOptions, 'useScriptedAgent' | 'demo'> {
  /** The servers of a cluster. Without them the hub runs a bus of its own. */
  nats?: string[];
  /** Where health is also answered, from the very start to the very end. */
  health?: ListenAddress;
  log?: 'file' | 'stderr';
}

export type OwnHub = Hub & {
  owner: Device;
  knows(device: Device | undefined): boolean;
  /** Who can reach it, and how they know it. */
  notes: string[];
};

async function keysOf(home: Home, nats: string[] | undefined): Promise<BusKeys> {
  const stored = readJson(home.hub.keys) as BusKeys | undefined;
  if (stored) return stored;
  if (nats) throw new Error(`A hub on a cluster needs that cluster's keys in ${home.hub.keys}.`);
  if (existsSync(home.hub.bus))
    throw new Error(`${home.hub.keys} is missing, and this hub's data cannot be opened without it.`);
  const keys = await createBusKeys();
  await writeJson(home.hub.keys, keys);
  return keys;
}

/** Refuses what can be seen to be wrong without starting anything. */
export function checkOwnHub(home: Home, options: OwnHubOptions): void {
  if (options.nats) safely(options.nats);
  checkServing(options);
  const before = readSignIn(home);
  if (before && !existsSync(home.hub.keys)) {
    throw new Error(
      `${home.root} has joined the hub at ${before.url}. Run \`muster node start\`, or give a hub a home of its own with --home.`,
    );
  }
}

/** Starts this home's hub, and sees to it that the home is signed in as the hub's owner. */
export async function startOwnHub(home: Home, typed: OwnHubOptions, lifetime: Lifetime): Promise<OwnHub> {
  const cluster = readMembership(home);
  const options = {
    ...typed,
    nats: typed.nats ?? cluster?.servers,
    url: typed.url ?? (typed.listen && cluster?.url),
  };
  checkOwnHub(home, options);
  const before = readSignIn(home);
  const lock = await takeLock(home.hub.lock);
  if (!lock)
    throw new Error(`A hub is already running for ${home.root}. \`muster open\` gives a link to it.`);
  lifetime.atEnd(() => lock.release());

  const logger = openLogger(options.log === 'stderr' ? null : home.hub.log);
  const onProgress = options.log === 'stderr' ? (line: string) => logger.info(line) : tell;
  const health = createHealth();
  if (options.health) lifetime.atEnd(await serveHealth(health, options.health));
  if (cluster && options.nats) {
    const keys = await keysOf(home, options.nats);
    await awaitBus(options.nats, keys.ca);
    await inheritKey(home, options.nats, keys);
  }
  // The port stays what it was, since sign-ins and browsers know the hub by it. A cluster's is in --listen.
  const known = cluster && options.listen ? undefined : before;
  const port = options.port ?? (known && Number(new URL(known.url).port || 80));
  const team = await planTeamPort(home, options, port ?? USUAL_PORT, lifetime);
  const followsTeam = team && (port === undefined || options.listen?.port === undefined);

  const [keys, program] = await Promise.all([
    keysOf(home, options.nats),
    options.nats ? null : findNatsServer({ onProgress }),
  ]);
  const onProblem = (line: string) => logger.warn(line);
  const bus =
    program === null
      ? null
      : await superviseServer({ program, keys, name: 'muster', dir: home.hub.bus, port: -1, onProblem });
  lifetime.atEnd(() => bus?.stop());

  const hub = await startHub({
    servers: bus ? [bus.url] : (options.nats ?? []),
    keys,
    viewsFile: home.hub.views,
    ports: followsTeam ? [] : port === undefined ? [USUAL_PORT, 0] : [port],
    team,
    hubs: cluster?.hubs,
    logger,
    health,
    metricsToken: await metricsTokenIn(home.hub.metricsToken),
    onProgress,
    useScriptedAgent: options.useScriptedAgent,
    demo: options.demo,
  });
  lifetime.atEnd(() => hub.stop());
  hub.failed.catch((error: unknown) => logger.fatal({ err: error }, 'The hub cannot go on'));

  const { views } = hub.services;
  const knows = (device: Device | undefined) =>
    device !== undefined && views.deviceAccount(hashOf(device.token)) !== undefined;
  const owner = before?.person && knows(before.person) ? before.person : await signInOwner(hub.services);
  if (owner !== before?.person || hub.url !== before.url)
    await updateSignIn(home, { url: hub.url, person: owner });
  const notes = await noteServing(home, options, team, hub.services.url());
  if (options.log === 'stderr') for (const note of notes.splice(0)) logger.info(note);
  return { ...hub, owner, knows, notes };
}

/** Prints the line that scripts wait for, and opens a browser for a person at a terminal. */
export async function announce(
  hub: OwnHub,
  options: { json: boolean; open: boolean; link?: boolean },
): Promise<void> {
  const { services } = hub;
  tell(...hub.notes);
  if (options.link === false) {
    const line = `Muster is ready: ${services.url()}`;
    return sayReady(line, options.json && { link: null, url: services.url() });
  }
  const newSecret = () => services.accounts.issueLink(hub.owner.account, []);
  const link = linkTo(services.url(), await newSecret(), services.pin);
  sayReady([styled('bold', 'Muster is ready: '), link], options.json && { link, url: services.url() });
  if (!options.open || !process.stdout.isTTY) return;
  // The browser gets a link of its own, so that the printed one still works.
  await openBrowser(linkTo(hub.url, await newSecret()));
}
