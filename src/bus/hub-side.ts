import { setTimeout as sleep } from 'node:timers/promises';
import { jetstream, JetStreamApiError, type JetStreamManager, jetstreamManager } from '@nats-io/jetstream';
import { connect, jwtAuthenticator, nanos, type NatsConnection } from '@nats-io/transport-node';
import semver from 'semver';
import type { Letter, Outcome } from '../protocol/records.ts';
import { type ChunkStore, createChunkStore } from './chunk-store.ts';
import type { BusKeys } from './credentials.ts';
import { type BusLog, createLog } from './log.ts';
import { safely } from './servers.ts';
import { actorSubject, BLOB_STREAM, blobSubject, HUBS, LOG_STREAM, logSubject } from './subjects.ts';

/** Older servers let more than one writer win a compare-and-set on a cluster. */
export const OLDEST_SERVER = '2.12.5';
export const REPLICAS = 3;
const STREAM_NOT_FOUND = 10059;
const WRITE_TIMEOUT = 2500;
const STEP_TIMEOUT = 3000;

export interface HubBus {
  connection: NatsConnection;
  log: BusLog;
  chunks: ChunkStore;
  /** Tells this log from one that was deleted and made again. */
  logIdentity: string;
  /** The log's end when the connection was made. */
  endAtStart: number;
  deliver(letter: Letter): Promise<Outcome>;
  /** Joins the hubs that answer at the actors' subjects. */
  serveActors(handle: (letter: Letter) => Promise<Outcome>): { drain(): Promise<void> };
}

/** A cluster that is electing its leaders is given time. */
async function ensureStreams(manager: JetStreamManager, log: BusLog, replicas: number) {
  const ensure = async (config: Parameters<typeof manager.streams.add>[0]) =>
    manager.streams.info(config.name).catch((error: unknown) => {
      if (!(error instanceof JetStreamApiError) || error.code !== STREAM_NOT_FOUND) throw error;
      // Muster gives no message ids, and a starting server reads all that lies within this window.
      return manager.streams.add({ ...config, num_replicas: replicas, duplicate_window: nanos(100) });
    });
  for (const end = performance.now() + 60_000; ; await sleep(200)) {
    try {
      // The log has no limit of age or size: one would drop a quiet actor's only record.
      const { created } = await ensure({ name: LOG_STREAM, subjects: [logSubject('>')] });
      await ensure({ name: BLOB_STREAM, subjects: [blobSubject('*', '>')], max_msgs_per_subject: 1 });
      return { logIdentity: created, endAtStart: await log.end() };
    } catch (cause) {
      if (performance.now() > end) throw new Error(`JetStream is not ready: ${String(cause)}`, { cause });
    }
  }
}

/** A connection with a hub's rights, which comes back by itself. */
export const connectAsHub = (servers: string[], keys: BusKeys): Promise<NatsConnection> =>
  connect({
    ...safely(servers, keys.ca),
    name: 'muster hub',
    authenticator: jwtAuthenticator(keys.hubUser.jwt, new TextEncoder().encode(keys.hubUser.seed)),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 200,
    // A frozen server still accepts connections.
    timeout: 3000,
    pingInterval: 2000,
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true,
  }).catch((cause: Error) => {
    throw new Error(`The bus at ${servers.join(', ')} cannot be used: ${cause.message}`, { cause });
  });

export async function connectHub(servers: string[], keys: BusKeys): Promise<HubBus> {
  const connection = await connectAsHub(servers, keys);
  try {
    const { version = '0.0.0', cluster } = connection.info ?? {};
    if (semver.lt(version, OLDEST_SERVER)) {
      throw new Error(`nats-server ${version} is too old. Muster needs ${OLDEST_SERVER} or newer.`);
    }
    const client = jetstream(connection, { timeout: WRITE_TIMEOUT });
    const manager = await jetstreamManager(connection, { timeout: WRITE_TIMEOUT, checkAPI: false });
    const log = createLog(client, manager);
    return {
      connection,
      log,
      ...(await ensureStreams(manager, log, cluster ? REPLICAS : 1)),
      chunks: createChunkStore(client, manager),

      deliver: ({ to, ...letter }) =>
        connection.request(actorSubject(to), JSON.stringify(letter), { timeout: STEP_TIMEOUT }).then(
          (answer) => answer.json<Outcome>(),
          (error: Error) => ({ type: 'unavailable', reason: `The bus does not answer (${error.message}).` }),
        ),

      serveActors(handle) {
        return connection.subscribe(actorSubject('*.*'), {
          queue: HUBS,
          callback(error, message) {
            if (error) return;
            const to = message.subject.slice(actorSubject('').length);
            void handle({ ...message.json<Letter>(), to }).then(
              (outcome) => connection.isClosed() || message.respond(JSON.stringify(outcome)),
            );
          },
        });
      },
    };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
