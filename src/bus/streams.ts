import {
  type JetStreamClient,
  JetStreamApiError,
  type JetStreamManager,
  type StreamInfo,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import {
  BLOB_STREAM,
  blobSubject,
  HEIRLOOM_STREAM,
  HEIRLOOM_SUBJECT,
  LOG_STREAM,
  logSubject,
} from './subjects.ts';

const STREAM_NOT_FOUND = 10059;
/** The client's limit in bytes ends a fetch with an error once it has 100 messages. */
const batchOf = (name: Name) => (name === BLOB_STREAM ? 32 : 500);

/** The log has no limit of age or size: one would drop a quiet actor's only record. */
const STREAMS = {
  [LOG_STREAM]: { subjects: [logSubject('>')] },
  [BLOB_STREAM]: { subjects: [blobSubject('*', '>')], max_msgs_per_subject: 1 },
  [HEIRLOOM_STREAM]: { subjects: [HEIRLOOM_SUBJECT], max_msgs: 1 },
};
type Name = keyof typeof STREAMS;
type Config = Parameters<JetStreamManager['streams']['add']>[0];

export interface Stored {
  position: number;
  subject: string;
  data: Uint8Array;
}

export const findStream = (manager: JetStreamManager, name: Name): Promise<StreamInfo | null> =>
  manager.streams.info(name).catch((error: unknown) => {
    if (error instanceof JetStreamApiError && error.code === STREAM_NOT_FOUND) return null;
    throw error;
  });

// Muster gives no message ids, and a starting server reads all that lies within the duplicate window.
export const addStream = (
  manager: JetStreamManager,
  name: Name,
  more: Omit<Config, 'name'>,
): Promise<StreamInfo> =>
  manager.streams.add({ name, ...STREAMS[name], duplicate_window: nanos(100), ...more });

// Any narrower wildcard makes the server walk through every key. It finds nothing if the newest has been deleted,
// which in the log it never is.
export const endOf = async (manager: JetStreamManager, name: Name): Promise<number> =>
  (await manager.streams.getMessage(name, { last_by_subj: '>' }))?.seq ?? 0;

/** What a stream holds when this is called, in order, and no faster than it is taken. */
export async function* readStream(
  client: JetStreamClient,
  manager: JetStreamManager,
  name: Name,
): AsyncGenerator<Stored> {
  const { messages, last_seq: last } = (await manager.streams.info(name)).state;
  // A chunk that is stored again meanwhile moves to the end.
  const end = name === BLOB_STREAM ? Infinity : last;
  if (messages === 0) return;
  const consumer = await client.consumers.get(name);
  for (let reached = 0; reached < end;) {
    const before = reached;
    for await (const { seq, subject, data, info } of await consumer.fetch({
      max_messages: batchOf(name),
      expires: 5000,
    })) {
      if (seq > end) return;
      yield { position: (reached = seq), subject, data };
      if (seq === end || info.pending === 0) return;
    }
    // Its last messages may have been deleted meanwhile.
    if (reached === before && (await consumer.info()).num_pending === 0) return;
  }
}
