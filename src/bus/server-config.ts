import type { BusKeys } from './credentials.ts';

export interface ServerPlace {
  name: string;
  storeDir: string;
  /** -1 lets the server choose. */
  port: number;
  cluster?: { port: number; peers: readonly number[] };
}

/** The configuration of a nats-server on loopback. JSON is a subset of its format. */
export function serverConfig(keys: BusKeys, { name, storeDir, port, cluster }: ServerPlace): string {
  const accounts = [keys.system, keys.hubs, keys.nodes];
  // Without a password, any program on this computer could join the cluster and read everything.
  const route = { user: 'route', password: keys.system.seed };
  return JSON.stringify(
    {
      server_name: name,
      host: '127.0.0.1',
      port,
      max_payload: 8 * 1024 * 1024,
      operator: keys.operator.jwt,
      system_account: keys.system.id,
      resolver: 'MEMORY',
      resolver_preload: Object.fromEntries(accounts.map(({ id, jwt }) => [id, jwt])),
      // By default the server confirms a write before it is on disk.
      jetstream: { store_dir: storeDir, sync_interval: 'always' },
      ...(cluster && {
        cluster: {
          name: 'muster',
          listen: `127.0.0.1:${cluster.port}`,
          authorization: route,
          routes: cluster.peers.map((peer) => `nats://${route.user}:${route.password}@127.0.0.1:${peer}`),
        },
      }),
    },
    null,
    2,
  );
}
