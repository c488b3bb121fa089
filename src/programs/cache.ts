import { mkdir, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import envPaths from 'env-paths';

const WORK_PREFIX = '.fetching-';
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Where fetched programs are kept. Every Muster home of this user shares it. */
export const cacheFolder = (): string => path.join(envPaths('muster', { suffix: '' }).cache, 'programs');

/**
 * Lends `use` a folder of its own inside the cache. What is finished there enters the cache by one
 * rename, so fetches that race or are killed never leave half a program where it would be found.
 */
export async function inWorkFolder<T>(use: (work: string) => Promise<T>): Promise<T> {
  const cache = cacheFolder();
  await mkdir(cache, { recursive: true });
  await removeAbandoned(cache);
  const work = await mkdtemp(path.join(cache, WORK_PREFIX));
  try {
    return await use(work);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function removeAbandoned(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    if (!name.startsWith(WORK_PREFIX)) continue;
    const folder = path.join(cache, name);
    // Its owner may have removed it since the listing.
    const found = await stat(folder).catch(() => null);
    if (found && Date.now() - found.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
