import { setTimeout as sleep } from 'node:timers/promises';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect, jwtAuthenticator, type NatsConnection } from '@nats-io/transport-node';
import semver from 'semver';
import type { Letter, Outcome } from '../protocol/records.ts';
import { type ChunkStore, createChunkStore } from './chunk-store.ts';
import type { BusKeys } from './credentials.ts';
import { type BusLog, createLog } from './log.ts';
import { safely } from './servers.ts';
import { addStream, endOf, findStream } from './streams.ts';
import { actorSubject, BLOB_STREAM, HUBS, LOG_STREAM } from './subjects.ts';

/** Older servers let more than one writer win a compare-and-set on a cluster. */
export const OLDEST_SERVER = '2.12.5';
export const REPLICAS = 3;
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

/** In the log's metadata while a restore fills it. */
export const RESTORING = 'muster-restoring';

/** A cluster that is electing its leaders is given time. */
export async function whenReady<Result>(work: () => Promise<Result>): Promise<Result> {
  for (const end = performance.now() + 60_000; ; await sleep(200)) {
    try {
      return await work();
    } catch (cause) {
      if (performance.now() > end) throw new Error(`JetStream is not ready: ${String(cause)}`, { cause });
    }
  }
}

export async function openJetStream(connection: NatsConnection, timeout = WRITE_TIMEOUT) {
  const { version = '0.0.0', cluster } = connection.info ?? {};
  if (semver.lt(version, OLDEST_SERVER))
    throw new Error(`nats-server ${version} is too old. Muster needs ${OLDEST_SERVER} or newer.`);
  return {
    client: jetstream(connection, { timeout }),
    manager: await jetstreamManager(connection, { timeout, checkAPI: false }),
    replicas: { num_replicas: cluster ? REPLICAS : 1 },
  };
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
    const { client, manager, replicas } = await openJetStream(connection);
    const ensure = async (name: typeof LOG_STREAM | typeof BLOB_STREAM) =>
      (await findStream(manager, name)) ?? addStream(manager, name, replicas);
    const [{ created, config }, , endAtStart] = await whenReady(
      async () =>
        [await ensure(LOG_STREAM), await ensure(BLOB_STREAM), await endOf(manager, LOG_STREAM)] as const,
    );
    if (config.metadata?.[RESTORING])
      throw new Error('A restore of this hub has not finished. Run `muster restore` again.');
    return {
      connection,
      log: createLog(client, manager, config.first_seq || 0),
      logIdentity: created,
      endAtStart,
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
