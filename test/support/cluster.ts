import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createBusKeys } from '../../src/bus/credentials.ts';
import { connectHub } from '../../src/bus/hub-side.ts';
import { startLocalCluster } from '../../src/bus/local-cluster.ts';
import type { BusLog } from '../../src/bus/log.ts';
import { startServer } from '../../src/bus/server.ts';
import { type Client, createClient } from '../../src/client/client.ts';
import type { Entry } from '../../src/protocol/records.ts';
import type { Message } from '../../src/protocol/resources.ts';
import { homeAt } from '../../src/system/home.ts';
import { sparePorts } from '../../src/system/ports.ts';
import type { Scratch } from './processes.ts';
import { signInOf } from './team.ts';

// All that these start ends with the test.

export const natsServer = String(process.env.MUSTER_NATS_SERVER);

export function tempFolder(): string {
  const dir = mkdtempSync(path.join(tmpdir(), 'muster-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

export const endWithTest = (child: Promise<unknown> & { kill(signal: 'SIGKILL'): boolean }): void =>
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
  });

async function busPlace() {
  const place = { program: natsServer, keys: await createBusKeys(), dir: tempFolder() };
  async function connect(urls: string[]) {
    const bus = await connectHub(urls, place.keys);
    onTestFinished(() => bus.connection.close());
    return bus;
  }
  return { place, connect };
}

/** One real server. `connect` gives a hub's side of it. */
export async function startBus() {
  const { place, connect } = await busPlace();
  const [port] = await sparePorts(1);
  const start = () => startServer({ ...place, name: 'test', port });
  const bus = {
    ...place,
    server: await start(),
    connect: () => connect([bus.server.url]),
    restart: async () => void (bus.server = await start()),
  };
  onTestFinished(() => bus.server.stop('SIGKILL'));
  return bus;
}

/** Three real servers. `connect` gives a hub's side of them. */
export async function startCluster() {
  const { place, connect } = await busPlace();
  const cluster = await startLocalCluster(place);
  onTestFinished(() => cluster.stop());
  return { ...cluster, keys: place.keys, connect: (urls = cluster.urls) => connect(urls) };
}

/** A real `muster hub` on the cluster, in a home of its own, and its API as the hub's owner. */
export async function startClusterHub(
  scratch: Scratch,
  cluster: Awaited<ReturnType<typeof startCluster>>,
  name: string,
) {
  const installation = scratch.installation(name);
  const { keys } = homeAt(installation.home).hub;
  mkdirSync(path.dirname(keys), { recursive: true });
  writeFileSync(keys, JSON.stringify(cluster.keys));
  const [port] = await sparePorts(1);
  async function start() {
    const running = installation.start('hub', '--port', String(port), '--nats', cluster.urls.join(','));
    await running.says(/Muster is ready/);
    return running;
  }
  const running = await start();
  const { url, person } = signInOf(installation);
  const hub = {
    ...installation,
    running,
    api: createClient({ url, token: person.token }),
    /** Starts it again on the same port, once `hub.running` has ended. */
    restart: async () => void (hub.running = await start()),
  };
  return hub;
}

/** Every record that the log holds now. */
export async function readLog(log: BusLog): Promise<Entry[]> {
  const [entries, end, reading] = [[] as Entry[], await log.end(), new AbortController()];
  if (end === 0) return entries;
  await log.follow({
    signal: reading.signal,
    cursor: () => entries.at(-1)?.position ?? 0,
    onEntry(entry) {
      entries.push(entry);
      if (entry.position >= end) reading.abort();
    },
  });
  return entries;
}

/** All messages of `general`, oldest first, read page by page. */
export async function history(api: Client): Promise<Message[]> {
  const all: Message[] = [];
  for (let more = true; more;) {
    const page = await api.call('messages', { channel: 'general', limit: 500, before: all[0]?.order });
    all.unshift(...page.messages);
    more = page.more;
  }
  return all;
}
