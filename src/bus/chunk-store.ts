import { createHash } from 'node:crypto';
import type { JetStreamClient, JetStreamManager } from '@nats-io/jetstream';
import { LRUCache } from 'lru-cache';
import { type Chunks, MissingChunk } from './blobs.ts';
import { readStream, type Stored } from './streams.ts';
import { BLOB_STREAM, blobSubject } from './subjects.ts';

const CACHE_BYTES = 16 * 1024 * 1024;

export interface ChunkStore extends Chunks {
  /** Deletes all at or below an owner. */
  purge(owner: string): Promise<void>;
  /** Every chunk that is there now. */
  dump(): AsyncIterable<Stored>;
  /** The shelves that have anything on them. */
  shelves(): Promise<string[]>;
}

export function createChunkStore(client: JetStreamClient, manager: JetStreamManager): ChunkStore {
  const cache = new LRUCache<string, Buffer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (chunk) => chunk.length + 200,
    async fetchMethod(subject) {
      const stored = await manager.streams.getMessage(BLOB_STREAM, { last_by_subj: subject });
      if (!stored) throw new MissingChunk();
      return Buffer.from(stored.data);
    },
    ignoreFetchAbort: true,
  });

  return {
    async put(owner, chunk) {
      const hash = createHash('sha256').update(chunk).digest('hex');
      await client.publish(blobSubject(owner, hash), chunk);
      return hash;
    },
    get: (owner, hash) => cache.forceFetch(blobSubject(owner, hash)),
    dump: () => readStream(client, manager, BLOB_STREAM),

    async purge(owner) {
      await manager.streams.purge(BLOB_STREAM, { filter: blobSubject(owner, '>') });
    },
    async shelves() {
      const { state } = await manager.streams.info(BLOB_STREAM, {
        subjects_filter: blobSubject('shelf', '>'),
      });
      return [
        ...new Set(Object.keys(state.subjects ?? {}).map((subject) => `shelf.${subject.split('.')[2]}`)),
      ];
    },
  };
}
