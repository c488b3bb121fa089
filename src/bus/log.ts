import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeliverPolicy,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
} from '@nats-io/jetstream';
import type { Entry, Log, LogRecord } from '../protocol/records.ts';
import { LOG_STREAM, logSubject } from './subjects.ts';

/** "Wrong last sequence": the first from any server, the second from a cluster with a write in flight. */
const CONFLICT_CODES = new Set([10071, 10164]);

export interface Following {
  /** The position after which to go on. Asked again whenever the feed has to be set up anew. */
  cursor(): number;
  onEntry(entry: Entry): void;
  signal: AbortSignal;
}

export interface BusLog extends Log {
  /** The position of the newest record of all. */
  end(): Promise<number>;
  /** Feeds every record in order, across outages, until the signal aborts. */
  follow(following: Following): Promise<void>;
}

export function createLog(client: JetStreamClient, manager: JetStreamManager): BusLog {
  async function followOnce(following: Following): Promise<void> {
    const consumer = await client.consumers.get(LOG_STREAM, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: following.cursor() + 1,
      inactive_threshold: 10_000,
    });
    const messages = await consumer.consume({
      max_messages: 2000,
      expires: 30_000,
      idle_heartbeat: 1000,
      callback: (message) => following.onEntry({ position: message.seq, record: message.json() }),
    });
    const stop = () => messages.stop();
    following.signal.addEventListener('abort', stop);
    if (following.signal.aborted) stop();
    for await (const { type } of messages.status()) {
      // The consumer lives on one server, and goes with it.
      if (type === 'heartbeats_missed' || type === 'reset') break;
    }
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

    end: async () =>
      (await manager.streams.getMessage(LOG_STREAM, { last_by_subj: logSubject('>') }))?.seq ?? 0,

    async follow(following) {
      while (!following.signal.aborted) await followOnce(following).catch(() => sleep(100));
    },
  };
}
