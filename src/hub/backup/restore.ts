import type { NatsConnection } from '@nats-io/transport-node';
import { createAccounts } from '../../accounts/accounts.ts';
import { createRuntime } from '../../actors/runtime.ts';
import { createChunkStore } from '../../bus/chunk-store.ts';
import { openJetStream, RESTORING, whenReady } from '../../bus/hub-side.ts';
import { createLog } from '../../bus/log.ts';
import { addStream, endOf, findStream } from '../../bus/streams.ts';
import { BLOB_STREAM, LOG_STREAM } from '../../bus/subjects.ts';
import { CHARTS } from '../../machines/charts.ts';
import { Purge } from '../../protocol/events.ts';
import { BLOBS_ADDRESS, kindOfPart, partAddress, scheduleAddress } from '../../protocol/ids.ts';
import { ERA_UNIT, MINUTE, SECOND } from '../../protocol/limits.ts';
import type { Entry, Letter, Log, LogRecord } from '../../protocol/records.ts';
import { placeOf } from '../../views/chat-rows.ts';
import { openViews, type Views } from '../../views/views.ts';
import { readBackup } from './format.ts';

const UNCONFIRMED = { records: 500, bytes: 8 * 1024 ** 2 };
const WRITE_TIMEOUT = MINUTE;

interface RestoreOptions {
  file: string;
  /** What `checkBackup` found. */
  lastPosition: number;
  connection: NatsConnection;
  viewsFile: string;
  onProgress(records: number): void;
}

/** Above every position and epoch that the backup's hub can have reached since, also if it is restored twice. */
const eraAfter = (lastPosition: number, now: number) =>
  ERA_UNIT *
  Math.max(Math.floor((now - Date.UTC(2026, 0)) / SECOND), Math.ceil(lastPosition / ERA_UNIT) + 10_000);

/** The records get new positions, which those that name one have to follow. */
function createRenumbering(era: number) {
  const before: number[] = [];
  /** Of the last record that was not after this position. */
  function moved(position: number): number {
    let [low, high] = [0, before.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (Number(before[middle]) <= position) low = middle + 1;
      else high = middle;
    }
    return era + low - 1;
  }
  function follow(record: LogRecord): LogRecord {
    if (record.type === 'receipt')
      return {
        ...record,
        delivered: record.delivered.filter((each) => before[moved(each) - era] === each).map(moved),
      };
    if (record.type === 'trim') return { ...record, upTo: moved(record.upTo) };
    if (record.type !== 'read') return record;
    const position = Math.floor(record.upTo / placeOf(1));
    return { ...record, upTo: placeOf(moved(position)) + record.upTo - placeOf(position) };
  }
  return ({ position, record }: Entry): Entry => ({
    record: follow(record),
    position: era + before.push(position) - 1,
  });
}

/** Steps the actors with no hub, node or timer about, until all that was unfinished needs a person. */
async function holdUnfinished(
  log: Log,
  views: Views,
  purge: (owner: string) => Promise<void>,
): Promise<number> {
  const unused = () => Promise.reject(new Error('Letters are handled in turn.'));
  const runtime = createRuntime({
    hub: 'restore',
    charts: CHARTS,
    onCommit() {},
    world: { log, deliver: unused, sleep: unused, now: Date.now, random: Math.random },
  });
  async function handle(letter: Letter): Promise<void> {
    if (letter.to === BLOBS_ADDRESS) return purge(Purge.parse(letter.event).owner);
    const outcome = await runtime.handle(letter);
    if (outcome.type === 'unavailable') throw new Error(outcome.reason);
  }
  async function sendAll(): Promise<void> {
    for (let unsent; (unsent = views.unsent(Infinity)).length > 0;) {
      for (const letter of unsent.flatMap(({ letters }) => letters)) await handle(letter);
      await log.append('relay', { type: 'receipt', delivered: unsent.map(({ position }) => position) });
    }
  }

  await sendAll();
  const channels = views.channelNames().flatMap((name) => views.snapshots.channel(name)?.context ?? []);
  const open = (kind: string) =>
    channels.flatMap(({ tasks }) =>
      tasks.flatMap(({ id }) => (kindOfPart(id) === kind ? partAddress(id) : [])),
    );
  const schedules = channels.flatMap((channel) => channel.schedules.map(({ id }) => scheduleAddress(id)));
  // No letter moves until all have been told, so nothing starts in the place of what stops.
  for (const to of [...open('deploy'), ...open('task'), ...schedules])
    await handle({ to, from: 'hub', event: { type: 'restored' } });
  await sendAll();
  return open('task').length;
}

/** Fills a bus that has no data. Until this has ended no hub starts on it, and it can be run again. */
export async function restore({ file, lastPosition, connection, viewsFile, onProgress }: RestoreOptions) {
  const { client, manager, replicas } = await openJetStream(connection, WRITE_TIMEOUT);
  const found = await whenReady(() => findStream(manager, LOG_STREAM));
  if (found && !found.config.metadata?.[RESTORING])
    throw new Error('This bus already holds a hub. A restore needs one on which no hub has started.');
  for (const name of [BLOB_STREAM, LOG_STREAM] as const)
    if (await findStream(manager, name)) await manager.streams.delete(name);

  const era = eraAfter(lastPosition, Date.now());
  const { created, config } = await addStream(manager, LOG_STREAM, {
    ...replicas,
    first_seq: era,
    metadata: { [RESTORING]: 'yes' },
  });
  await addStream(manager, BLOB_STREAM, replicas);
  await whenReady(() => Promise.all([endOf(manager, LOG_STREAM), endOf(manager, BLOB_STREAM)]));
  const views = openViews(viewsFile, { identity: created, end: 0 });
  try {
    const renumbered = createRenumbering(era);
    let [writes, bytes] = [[] as Promise<Entry | null>[], 0];
    async function confirm(): Promise<void> {
      views.apply((await Promise.all(writes)).filter((entry) => entry !== null));
      [writes, bytes] = [[], 0];
      onProgress(views.position() - era + 1);
    }
    async function write(subject: string, data: Buffer, entry: Entry | null): Promise<Entry | null> {
      const { seq } = await client.publish(subject, data);
      if (entry && seq !== entry.position)
        throw new Error('Something else is writing to this bus. Stop every hub, and restore again.');
      return entry;
    }
    for await (const line of readBackup(file)) {
      const entry = 'record' in line ? renumbered(line) : null;
      const data =
        'chunk' in line ? Buffer.from(line.chunk, 'base64') : Buffer.from(JSON.stringify(entry?.record));
      const writing = write(line.subject, data, entry);
      // Its failure is thrown when the batch is confirmed.
      writing.catch(() => {});
      if (writes.push(writing) >= UNCONFIRMED.records || (bytes += data.length) >= UNCONFIRMED.bytes)
        await confirm();
    }
    await confirm();

    const stored = createLog(client, manager, era);
    const log: Log = {
      ...stored,
      async append(key, record, after) {
        const position = await stored.append(key, record, after);
        if (position !== 'conflict') views.apply([{ position, record }]);
        return position;
      },
    };
    const unfinished = await holdUnfinished(log, views, createChunkStore(client, manager).purge);
    const account = String(views.hubOwner());
    const token = await createAccounts(log, Date.now).addDevice(account, 'the restored hub');
    const { [RESTORING]: _, ...metadata } = config.metadata ?? {};
    return {
      owner: { account, token },
      unfinished,
      finish: () => manager.streams.update(LOG_STREAM, { metadata }),
    };
  } finally {
    views.close();
  }
}
