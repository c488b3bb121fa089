import { mkdtempSync } from 'node:fs';
import path from 'node:path';
import { type BusKeys, createBusKeys } from '../src/bus/credentials.ts';
import { startLocalCluster } from '../src/bus/local-cluster.ts';
import { startServer } from '../src/bus/server.ts';
import type { Stage } from './stage.ts';

export interface Bus {
  urls: string[];
  keys: BusKeys;
  pids: number[];
}

/** NATS on loopback, set up as Muster's own is: every write is synced. */
export async function startBus(stage: Stage, servers: 1 | 3): Promise<Bus> {
  const [program, keys] = [String(process.env.MUSTER_NATS_SERVER), await createBusKeys()];
  const place = { program, keys, dir: mkdtempSync(path.join(stage.dir, 'bus-')) };
  if (servers === 3) {
    const cluster = await startLocalCluster(place);
    stage.defer(() => cluster.stop());
    return { keys, urls: cluster.urls, pids: cluster.members.map((member) => member.pid()) };
  }
  const server = await startServer({ ...place, name: 'bench', port: -1 });
  stage.defer(() => server.stop('SIGKILL'));
  return { keys, urls: [server.url], pids: [server.pid] };
}
