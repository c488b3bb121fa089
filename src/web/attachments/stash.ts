// Holds the files of drafts in this browser, so that they outlive a reload as the text does.

import { LIMITS } from '../../protocol/limits.ts';

const inMemory = new Map<string, Blob>();
const open = () => caches.open('muster.drafts');
const pathOf = (key: string) => `/draft/${key}`;

/** Gives the file's key. One that the browser has no room for lasts as long as the page. */
export function keep(file: Blob): string {
  const key = crypto.randomUUID();
  inMemory.set(key, file);
  if (file.size <= LIMITS.attachmentBytes)
    open()
      .then(async (cache) => {
        await cache.put(pathOf(key), new Response(file));
        if (!inMemory.has(key)) forget(key);
      })
      .catch(() => {});
  return key;
}

export const recall = async (key: string): Promise<Blob | undefined> =>
  inMemory.get(key) ?? (await (await open()).match(pathOf(key)))?.blob();

export function forget(key: string): void {
  inMemory.delete(key);
  open()
    .then((cache) => cache.delete(pathOf(key)))
    .catch(() => {});
}
