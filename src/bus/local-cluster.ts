import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager, type JetStreamManager } from '@nats-io/jetstream';
import { sparePorts } from '../system/ports.ts';
import { connectAsHub, REPLICAS } from './hub-side.ts';
import { type Server, type ServerOptions, startServer } from './server.ts';
import { LOG_STREAM } from './subjects.ts';

const ELECTION_PATIENCE = 60_000;

export interface ClusterMember {
  name: string;
  url: string;
  /** Of its current run. */
  pid(): number;
  /** Ends it outright, as a power cut would. */
  kill(): Promise<void>;
  /** Starts it again on its own store and ports, once it has been killed. */
  restart(): Promise<void>;
}

interface LocalCluster {
  urls: string[];
  members: ClusterMember[];
  /** The log's leader. Waits for an election, and for a hub to have made the log. */
  leader(): Promise<ClusterMember>;
  /** Waits until every member holds the log again, after which another may be lost. */
  healed(): Promise<void>;
  /** Those on which a hub's feed of the log lives. */
  feeders(): Promise<ClusterMember[]>;
  stop(): Promise<void>;
}

type ClusterOptions = Pick<ServerOptions, 'program' | 'keys' | 'dir' | 'onProblem'>;

/** Three nats-servers on loopback as one cluster, for fault runs. None can outlive this process. */
export async function startLocalCluster(options: ClusterOptions): Promise<LocalCluster> {
  const ports = await sparePorts(2 * REPLICAS);
  const peers = ports.splice(REPLICAS);
  const started: Server[] = [];
  async function stop(): Promise<void> {
    await Promise.all(started.map((server) => server.stop('SIGKILL')));
  }

  async function startMember(port: number, index: number): Promise<ClusterMember> {
    const name = `bus-${index + 1}`;
    const cluster = { port: Number(peers[index]), peers };
    const start = async () =>
      (started[index] = await startServer({
        ...options,
        name,
        dir: path.join(options.dir, name),
        port,
        cluster,
      }));
    let server = await start();
    return {
      name,
      url: server.url,
      pid: () => server.pid,
      kill: () => server.stop('SIGKILL'),
      restart: async () => void (server = await start()),
    };
  }

  const starting = ports.map(startMember);
  await Promise.allSettled(starting);
  const members = await Promise.all(starting).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const urls = members.map(({ url }) => url);

  /** Asks until there is an answer. */
  async function find<Found>(what: string, ask: (manager: JetStreamManager) => Promise<Found | undefined>) {
    const connection = await connectAsHub(urls, options.keys);
    try {
      const manager = await jetstreamManager(connection, { timeout: 1000, checkAPI: false });
      for (const end = performance.now() + ELECTION_PATIENCE; performance.now() < end; await sleep(100)) {
        const found = await ask(manager).catch(() => undefined);
        if (found) return found;
      }
      throw new Error(`The cluster has no ${what}. Are its servers running?`);
    } finally {
      await connection.close();
    }
  }

  const groupOf = async (manager: JetStreamManager) => (await manager.streams.info(LOG_STREAM)).cluster;

  return {
    urls,
    members,
    stop,
    leader: () =>
      find('leader for the log', async (manager) => {
        const group = await groupOf(manager);
        return members.find(({ name }) => name === group?.leader);
      }),
    async healed() {
      await find('full set of replicas', async (manager) => {
        const { leader, replicas = [] } = (await groupOf(manager)) ?? {};
        return leader && replicas.every(({ current, offline }) => current && !offline);
      });
    },
    feeders: () =>
      find('feed of the log', async (manager) => {
        const feeds = (await manager.consumers.list(LOG_STREAM).next()).filter(
          (feed) => feed.num_waiting > 0,
        );
        const hosts = members.filter(({ name }) => feeds.some((feed) => feed.cluster?.leader === name));
        return hosts.length > 0 ? hosts : undefined;
      }),
  };
}
