import { rm } from 'node:fs/promises';
import path from 'node:path';
import { copyObjects } from './objects.ts';
import { fetchCommit, type Remote } from './remote.ts';
import { type Git, gitFailure, run } from './run.ts';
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

/**
 * Fills an empty mirror from a repository on this computer. Reading its objects in place spares a fetch's
 * second pass over them. That fails where some are missing, as in a shallow clone, and then they are fetched.
 */
export async function seedMirror(mirror: Git, from: Remote, commit: string): Promise<void> {
  // Quoted, since a colon would divide it.
  const objects = `"${path.join(from.url, 'objects').replaceAll(/["\\]/g, '\\$&')}"`;
  const lending = { ...mirror, env: { ...mirror.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects } };
  const failure = await copyObjects(lending, [commit], mirror.dir)
    .then(() => run(mirror, ['update-ref', BASE, commit]))
    .catch(gitFailure);
  if (failure) await updateMirror(mirror, from, commit);
}
