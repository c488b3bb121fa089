import { rm } from 'node:fs/promises';
import path from 'node:path';
import { fetchCommit, type Remote } from './remote.ts';
import type { Git } from './run.ts';
import { commitOf } from './store.ts';

// A mirror is a store with the history of one base. Sessions read all of its objects,
// so nothing else is ever fetched into it.

const BASE = 'refs/base';
const LOCKS = [`${BASE}.lock`, 'shallow.lock', 'packed-refs.lock', 'objects/maintenance.lock'];

export const mirrored = (mirror: Git): Promise<string | null> => commitOf(mirror, BASE);

/** The caller lets only one update run at a time, so any lock was left by a crash. */
export async function updateMirror(mirror: Git, from: Remote, commit: string): Promise<void> {
  await Promise.all(LOCKS.map((name) => rm(path.join(mirror.dir, name), { force: true })));
  await fetchCommit(mirror, from, commit, BASE);
}
