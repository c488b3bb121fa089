import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeliverPolicy,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
} from '@nats-io/jetstream';
import type { Entry, Log, LogRecord } from '../protocol/records.ts';
import { endOf, readStream, type Stored } from './streams.ts';
import { LOG_STREAM, logSubject } from './subjects.ts';

/** "Wrong last sequence": the first from any server, the second from a cluster with a write in flight. */
const CONFLICT_CODES = new Set([10071, 10164]);
/** "Sequence not found", and a failure to delete that says the same. */
const GONE_CODES = new Set([10043, 10057]);
const FEED_HEARTBEAT = 1000;
const FEED_SILENCE = 2.5 * FEED_HEARTBEAT;

interface Following {
  /** The position after which to go on. Asked again whenever the feed has to be set up anew. */
  cursor(): number;
  onEntry(entry: Entry): void;
  signal: AbortSignal;
}

export interface BusLog extends Log {
  /** The position of the newest record of all. */
  end(): Promise<number>;
  /** Every record that is there now, as it is stored. */
  dump(): AsyncIterable<Stored>;
  /** Feeds every record in order, across outages, until the signal aborts. */
  follow(following: Following): Promise<void>;
}

export function createLog(client: JetStreamClient, manager: JetStreamManager, era: number): BusLog {
  async function followOnce(following: Following): Promise<void> {
    const consumer = await client.consumers.get(LOG_STREAM, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: following.cursor() + 1,
      inactive_threshold: 10_000,
    });
    let delivered = 0;
    const messages = await consumer.consume({
      // More of the largest records would pass the server's limit for a slow reader.
      max_messages: 500,
      expires: 30_000,
      idle_heartbeat: FEED_HEARTBEAT,
      callback(message) {
        delivered++;
        silence.refresh();
        following.onEntry({ position: message.seq, record: message.json() });
      },
    });
    const stop = () => messages.stop();
    // The consumer lives on one server, and goes with it. The library's own watch is off from a disconnect
    // until that server answers again.
    const silence = setTimeout(stop, FEED_SILENCE);
    following.signal.addEventListener('abort', stop);
    const news = messages.status();
    if (following.signal.aborted) stop();
    for await (const status of news) {
      if (status.type === 'reset') break;
      // The library notices a lost record only when another follows it.
      if (status.type === 'heartbeat' && status.lastConsumerSequence > delivered) break;
      if (status.type === 'heartbeat') silence.refresh();
    }
    clearTimeout(silence);
    following.signal.removeEventListener('abort', stop);
    stop();
  }

  return {
    async last<Record extends LogRecord>(key: string) {
      // Not a direct get, which a lagging replica may answer.
      const stored = await manager.streams.getMessage(LOG_STREAM, { last_by_subj: logSubject(key) });
      return stored && { position: stored.seq, record: stored.json<Record>() };
    },

    async append(key, record, after) {
      const expect = after === undefined ? {} : { lastSubjectSequence: after };
      try {
        return (await client.publish(logSubject(key), JSON.stringify(record), { expect })).seq;
      } catch (error) {
        if (error instanceof JetStreamApiError && CONFLICT_CODES.has(error.code)) return 'conflict';
        throw error;
      }
    },

    era,

    async remove(position) {
      await manager.streams.deleteMessage(LOG_STREAM, position, false).catch((error: unknown) => {
        const isGone =
          error instanceof JetStreamApiError &&
          GONE_CODES.has(error.code) &&
          /found|deleted/.test(error.message);
        if (!isGone) throw error;
      });
    },

    async purge(key, upTo) {
      await manager.streams.purge(LOG_STREAM, { filter: logSubject(key), seq: upTo + 1 });
    },

    end: () => endOf(manager, LOG_STREAM),
    dump: () => readStream(client, manager, LOG_STREAM),

    async follow(following) {
      while (!following.signal.aborted) {
        await followOnce(following).catch(() => null);
        await sleep(100, null, { signal: following.signal }).catch(() => null);
      }
    },
  };
}
