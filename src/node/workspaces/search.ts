import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { commonDirOf, enclosingCheckout, remoteUrlsOf } from '../../git/locate.ts';
import { repositoryId } from '../../git/url.ts';

/** How far a search goes while an offer waits for its answer. */
const QUICK = { depth: 4, folders: 2000 };

const entriesOf = (dir: string): Promise<Dirent[]> => readdir(dir, { withFileTypes: true }).catch(() => []);

/** The folders under `top`, nearest first. No link is followed. */
async function* walk(top: string, limit: typeof QUICK, enter: (dir: string, entry: Dirent) => boolean) {
  let level = [top];
  let left = limit.folders;
  for (let depth = 0; depth <= limit.depth && level.length > 0; depth++) {
    left -= level.length;
    const listed = await Promise.all(level.map(async (dir) => ({ dir, entries: await entriesOf(dir) })));
    yield* listed;
    level = listed
      .flatMap(({ dir, entries }) =>
        entries
          .filter((entry) => entry.isDirectory() && enter(dir, entry))
          .map(({ name }) => path.join(dir, name)),
      )
      .slice(0, left);
  }
}

/** Whether git would take a folder with these entries for a repository's own data. */
export function isGitDir(entries: readonly Dirent[]): boolean {
  const has = (name: string) => entries.some((entry) => entry.name === name);
  return has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
}

/** A repository at or under `top`, if there is one. */
export async function repositoryIn(top: string, search: 'quick' | 'whole'): Promise<string | null> {
  const limit = search === 'quick' ? { ...QUICK, folders: 200 } : { depth: Infinity, folders: Infinity };
  for await (const { dir, entries } of walk(top, limit, () => true)) {
    if (isGitDir(entries)) return path.basename(dir) === '.git' ? path.dirname(dir) : dir;
    if (entries.some((entry) => entry.name === '.git' && !entry.isDirectory())) return dir;
    if (entries.some((entry) => entry.name === '.git') && commonDirOf(dir)) return dir;
  }
  return null;
}

/** Checkouts of a repository that lie under one of the roots or hold one, nearest first. */
export async function* checkoutsOf(url: string, roots: readonly string[]) {
  const id = repositoryId(url);
  const matches = (root: string) => remoteUrlsOf(root).some((other) => repositoryId(other) === id);
  for (const root of roots) {
    const around = enclosingCheckout(root);
    if (around && matches(around)) yield around;
  }
  for (const root of roots) {
    const checkouts = new Set<string>();
    const enter = (dir: string, { name }: Dirent) =>
      !checkouts.has(dir) && !name.startsWith('.') && name !== 'node_modules';
    for await (const { dir, entries } of walk(root, QUICK, enter)) {
      if (dir === root || !entries.some(({ name }) => name === '.git')) continue;
      checkouts.add(dir);
      if (matches(dir)) yield dir;
    }
  }
}
