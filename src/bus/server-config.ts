import { hostInUrl, isLoopback } from '../system/address.ts';
import type { BusKeys } from './credentials.ts';

export const MOST_PAYLOAD = 8 * 1024 * 1024;

/** In a cluster server's folder, from which it is run. */
export const TLS_FILES = { cert_file: 'cert.pem', key_file: 'key.pem', ca_file: 'ca.pem' };

export interface ServerPlace {
  name: string;
  storeDir: string;
  /** -1 lets the server choose. */
  port: number;
  cluster?: { port: number; peers: readonly number[] };
}

/** A server of a cluster, as hubs and its peers reach it. */
export interface ServerAddress {
  host: string;
  port: number;
  peerPort: number;
}

/** JSON is a subset of the server's format. */
const written = (config: object) => `${JSON.stringify(config, null, 2)}\n`;

const preloaded = (...accounts: BusKeys['hubs'][]) =>
  Object.fromEntries(accounts.map(({ id, jwt }) => [id, jwt]));

const access = (keys: BusKeys) => ({
  max_payload: MOST_PAYLOAD,
  operator: keys.operator.jwt,
  system_account: keys.system.id,
  resolver: 'MEMORY',
  resolver_preload: preloaded(keys.system, keys.hubs, keys.nodes),
});

// By default the server confirms a write before it is on disk.
const storage = (dir: string) => ({ jetstream: { store_dir: dir, sync_interval: 'always' } });

/** The configuration of a nats-server on loopback. */
export function serverConfig(keys: BusKeys, { name, storeDir, port, cluster }: ServerPlace): string {
  // Without a password, any program on this computer could join the cluster and read everything.
  const route = { user: 'route', password: keys.system.seed };
  return written({
    server_name: name,
    host: '127.0.0.1',
    port,
    ...access(keys),
    ...storage(storeDir),
    ...(cluster && {
      cluster: {
        name: 'muster',
        listen: `127.0.0.1:${cluster.port}`,
        authorization: route,
        routes: cluster.peers.map((peer) => `nats://${route.user}:${route.password}@127.0.0.1:${peer}`),
      },
    }),
  });
}

/** The configuration of one server of a cluster. Its peers are those who show a certificate of the cluster's CA. */
export function clusterServerConfig(
  keys: BusKeys,
  name: string,
  own: ServerAddress,
  all: ServerAddress[],
): string {
  const host = isLoopback(own.host) ? own.host : '0.0.0.0';
  const { ca_file, ...identity } = TLS_FILES;
  const tls = { ...identity, timeout: 5 };
  return written({
    server_name: name,
    host,
    port: own.port,
    tls,
    ...access(keys),
    ...storage('data'),
    cluster: {
      name: 'muster',
      host,
      port: own.peerPort,
      // It would otherwise tell of its interfaces' addresses, which its certificate does not name.
      advertise: `${hostInUrl(own.host)}:${own.peerPort}`,
      no_advertise: true,
      tls: { ...tls, ca_file, verify: true },
      routes: all.map((peer) => `nats://${hostInUrl(peer.host)}:${peer.peerPort}`),
    },
  });
}

const entries = (settings: object) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}: ${JSON.stringify(value, null, 2)}\n`)
    .join('');

/** By name, the files that the servers of somebody else's cluster include. */
export const additionsFor = (keys: BusKeys): Record<string, string> => ({
  'muster.conf': entries(access(keys)),
  'muster-accounts.conf': entries(preloaded(keys.hubs, keys.nodes)),
  'muster-operator.jwt': `${keys.operator.jwt}\n`,
});
