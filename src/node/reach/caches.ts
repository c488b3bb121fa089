// What each project's work leaves for its next. A project's folder holds `shared`, the downloads that its tasks
// write to in common, or `kept-<time>-<key>`, what its set-up command left, which is only ever copied.

import { execFile } from 'node:child_process';
import { existsSync, statSync, utimesSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { HOUR } from '../../protocol/limits.ts';
import { coalesce } from '../../system/coalesce.ts';
import type { Home } from '../../system/home.ts';
import { randomId } from '../../system/ids.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { childrenOf, discard, sizeOf } from '../workspaces/disk.ts';

const DAY = 24 * HOUR;
const UNUSED_DAYS = 30;
/** Of the disk quota. */
const SHARE = 1 / 4;

/** It follows no link, and shares blocks where the file system can. */
export const copyFolder = (from: string, to: string, signal: AbortSignal): Promise<unknown> =>
  promisify(execFile)('cp', ['-a', '--', from, to], { signal });

const usedAt = (dir: string): number => statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const keptIn = (dir: string): string[] =>
  childrenOf(dir)
    .filter((each) => path.basename(each).startsWith('kept-'))
    .sort();

export function createCaches(home: Home, quotaGib: () => number) {
  // Among the workspaces, with which they count toward the quota.
  const top = path.join(home.node.workspaces, 'caches');
  const remove = (dir: string) => discard(dir, path.join(home.node.workspaces, 'trash')).catch(() => {});
  const limit = () => quotaGib() * SHARE * 1024 ** 3;
  /** An entry for each cell that has a project's `shared` mounted. */
  const sharing = new Set<{ dir: string }>();

  function of(project: string) {
    const dir = path.join(top, project);
    makePrivateFolder(dir);
    utimesSync(dir, new Date(), new Date());
    return {
      share(): { dir: string; release(): void } {
        const use = { dir };
        makePrivateFolder(path.join(dir, 'shared'));
        sharing.add(use);
        return { dir: path.join(dir, 'shared'), release: () => void sharing.delete(use) };
      },

      /**
       * Lets `copy` read what was kept, under that key if one is given. False if there is nothing, or if the copy
       * may be incomplete: what is deleted meanwhile first loses its name.
       */
      async read(key: string | null, copy: (kept: string) => Promise<unknown>): Promise<boolean> {
        const kept = keptIn(dir).at(-1);
        if (!kept || (key !== null && !kept.endsWith(`-${key}`))) return false;
        return copy(kept).then(
          () => existsSync(kept),
          () => false,
        );
      },

      /** Puts what `fill` makes in the place of what was kept, whole or not at all. */
      async keep(key: string, fill: (dir: string) => Promise<void>): Promise<void> {
        const making = path.join(dir, `making-${randomId(12)}`);
        try {
          await mkdir(making, { recursive: true });
          await fill(making);
          if ((await sizeOf(making)) <= limit())
            await rename(making, path.join(dir, `kept-${Date.now()}-${key}`));
        } finally {
          await Promise.all([making, ...keptIn(dir).slice(0, -1)].map(remove));
        }
      },
    };
  }

  /** Deletes the caches that were used longest ago, until the rest are within their share of the quota. */
  const trim = coalesce(async () => {
    let total = 0;
    for (const dir of childrenOf(top).toSorted((a, b) => usedAt(b) - usedAt(a))) {
      for (const part of childrenOf(dir))
        if (path.basename(part).startsWith('making-') && Date.now() - usedAt(part) > DAY) await remove(part);
      const size = await sizeOf(dir);
      const fits = total + size <= limit() && Date.now() - usedAt(dir) < UNUSED_DAYS * DAY;
      if (fits || [...sharing].some((use) => use.dir === dir)) total += size;
      else await remove(dir);
    }
  });

  // A folder that cannot be read now is met again the next time.
  return { of, trim: () => trim().catch(() => {}) };
}

export type Caches = ReturnType<typeof createCaches>;
export type Cache = ReturnType<Caches['of']>;
