import { existsSync, readFileSync, statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import path from 'node:path';
import { createStore, type ObjectFormat } from '../../git/store.ts';
import { childrenOf, discard } from './disk.ts';
import type { Queue } from './queue.ts';

export const DAY_MS = 24 * 60 * 60_000;
const UNUSED_MS = 30 * DAY_MS;

/** Makes the mirror if there is none, and records that it is in use. Call it in the mirror's queue. */
export async function useMirror(dir: string, format: ObjectFormat): Promise<void> {
  await createStore(dir, format);
  await utimes(dir, new Date(), new Date());
}

/** A workspace names its mirrors in its mounts, and its stores in their alternates. */
function borrowed(home: string, mirror: string): boolean {
  return childrenOf(path.join(home, 'tasks'))
    .flatMap(childrenOf)
    .map((entry) => (entry.endsWith('.json') ? entry : path.join(entry, 'objects/info/alternates')))
    .some((file) => existsSync(file) && readFileSync(file, 'utf8').includes(path.basename(mirror)));
}

/** Deletes the mirrors that have long been unused. Kept branches borrow nothing, so they lose nothing. */
export async function evictMirrors(home: string, queue: Queue): Promise<void> {
  const evict = async (mirror: string) => {
    if (Date.now() - statSync(mirror).mtimeMs > UNUSED_MS && !borrowed(home, mirror))
      await discard(mirror, path.join(home, 'trash'));
  };
  // One that cannot be judged or deleted now waits for the next round.
  await Promise.allSettled(childrenOf(path.join(home, 'mirrors')).map((dir) => queue(dir, () => evict(dir))));
}
