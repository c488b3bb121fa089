// Whether a NATS cluster can keep Muster's promises, as far as a client can see.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import {
  type Authenticator,
  connect,
  credsAuthenticator,
  jwtAuthenticator,
  type NatsConnection,
  type ServerInfo,
} from '@nats-io/transport-node';
import semver from 'semver';
import { agentJwt, type BusKeys, createNodeKey, inspectorJwt } from './credentials.ts';
import { connectAsHub, OLDEST_SERVER, REPLICAS } from './hub-side.ts';
import { MOST_PAYLOAD } from './server-config.ts';
import { safely } from './servers.ts';

const ANSWER_TIMEOUT = 5000;
const ELECTION_PATIENCE = 20_000;

interface ClusterReport {
  servers: { name: string; version: string; syncs: boolean | null }[];
  /** With any of these the cluster is refused. */
  faults: string[];
  unseen: string[];
}

/** As a server greets a client, or describes itself to the system account. */
type Description = Pick<ServerInfo, 'server_name' | 'version' | 'max_payload'> & { syncs: boolean | null };
type Varz = Omit<Description, 'syncs'> & {
  jetstream?: { config?: { sync_always?: boolean } };
};

const connectWith = (servers: string[], keys: BusKeys, authenticator: Authenticator) =>
  connect({ ...safely(servers, keys.ca), authenticator, reconnect: false, timeout: ANSWER_TIMEOUT });

async function asNewUser(jwtFor: (publicKey: string) => Promise<string>): Promise<Authenticator> {
  const { publicKey, seed } = createNodeKey();
  return jwtAuthenticator(await jwtFor(publicKey), seed);
}

/** Every server that stores streams, also those that hubs are not told of. Only a system account is answered. */
async function describeAll(system: NatsConnection, named: string[]): Promise<Description[]> {
  const found: Description[] = [];
  const ask = { strategy: 'stall', stall: 1000, maxWait: ANSWER_TIMEOUT } as const;
  for await (const answer of await system.requestMany('$SYS.REQ.SERVER.PING.VARZ', '', ask)) {
    const { data } = answer.json<{ data: Varz }>();
    const config = data.jetstream?.config;
    if (config || named.includes(data.server_name))
      found.push({ ...data, syncs: config?.sync_always === true });
  }
  return found;
}

/** Makes and deletes an empty stream of its own, so that the cluster stays new for a restore. */
async function whyNoReplicas(servers: string[], keys: BusKeys): Promise<string | null> {
  const connection = await connectAsHub(servers, keys);
  try {
    const manager = await jetstreamManager(connection, { timeout: ANSWER_TIMEOUT, checkAPI: false });
    const name = `CHECK-${randomUUID()}`;
    for (const end = performance.now() + ELECTION_PATIENCE; ; await sleep(250)) {
      try {
        await manager.streams.add({ name, num_replicas: REPLICAS });
        await manager.streams.delete(name);
        return null;
      } catch (error) {
        if (performance.now() > end) return (error as Error).message;
      }
    }
  } finally {
    await connection.close();
  }
}

function faultsOf({ server_name: name, version, max_payload, syncs }: Description): string[] {
  return [
    semver.lt(version, OLDEST_SERVER) &&
      `${name} is nats-server ${version}. Before ${OLDEST_SERVER}, two writers can win one compare-and-set.`,
    max_payload < MOST_PAYLOAD &&
      `${name} takes messages of only ${max_payload} bytes. Set max_payload: 8MB.`,
    syncs === false &&
      `${name} confirms writes before they are on disk. Set sync_interval: always in its jetstream block.`,
  ].filter((fault) => fault !== false);
}

/** `systemCreds` are a user's of the cluster's system account, where that is not Muster's. */
export async function checkCluster(
  servers: string[],
  keys: BusKeys,
  systemCreds?: Uint8Array,
): Promise<ClusterReport> {
  safely(servers);
  const faults: string[] = [];
  const known = new Map<string, Description>();
  const clusters = new Set<string | undefined>();
  const asHub = jwtAuthenticator(keys.hubUser.jwt, new TextEncoder().encode(keys.hubUser.seed));
  const asNode = await asNewUser((publicKey) => agentJwt(keys, 'check', publicKey));
  async function greet(server: string): Promise<void> {
    for (const [who, authenticator] of [
      ['a hub', asHub],
      ['a node', asNode],
    ] as const) {
      try {
        const connection = await connectWith([server], keys, authenticator);
        const info = connection.info as ServerInfo;
        known.set(info.server_name, { ...info, syncs: null });
        clusters.add(info.cluster);
        await connection.close();
      } catch (error) {
        return void faults.push(`${server} cannot be used by ${who}: ${(error as Error).message}`);
      }
    }
  }
  await Promise.all(servers.map(greet));

  if (known.size > 0) {
    const inspector = systemCreds
      ? credsAuthenticator(systemCreds)
      : await asNewUser((publicKey) => inspectorJwt(keys, publicKey));
    try {
      const system = await connectWith(servers, keys, inspector);
      const all = await describeAll(system, [...known.keys()]).finally(() => system.close());
      for (const each of all) known.set(each.server_name, each);
    } catch (error) {
      if (systemCreds) faults.push(`The system credentials cannot be used: ${(error as Error).message}`);
    }
  }

  const all = [...known.values()].sort((a, b) => a.server_name.localeCompare(b.server_name));
  faults.push(...all.flatMap(faultsOf));
  if (all.length < REPLICAS)
    faults.push(`Muster keeps ${REPLICAS} replicas, each on a server of its own, and found ${all.length}.`);
  else if (clusters.size > 1 || clusters.has(undefined)) faults.push('These servers are not one cluster.');
  const why = faults.length === 0 ? await whyNoReplicas(servers, keys) : null;
  if (why !== null) faults.push(`A stream with ${REPLICAS} replicas cannot be made: ${why}`);

  const hidden = all.filter(({ syncs }) => syncs === null).map(({ server_name }) => server_name);
  return {
    servers: all.map(({ server_name, version, syncs }) => ({ name: server_name, version, syncs })),
    faults,
    unseen:
      hidden.length > 0
        ? [
            `Only the system account can see whether ${hidden.join(', ')} sync each write. Give --system-creds, or see to it that each has sync_interval: always.`,
          ]
        : [],
  };
}
