import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { receiveBundle } from '../../git/bundle.ts';
import { writeFiles } from '../../git/files.ts';
import { copyLargeFiles, largeFilesOf } from '../../git/lfs.ts';
import { type Git, GitError, stream } from '../../git/run.ts';
import { idsOf, treeOf } from '../../git/store.ts';
import type { Branch } from './branch.ts';
import { GIVEN_REF, LARGE_FILES_REF, SNAPSHOT_REF } from './checkpoint.ts';
import { inClone, storeOf } from './collect.ts';
import type { Context } from './context.ts';
import { unpackLargeFiles } from './large-files.ts';
import { saveTo } from './save.ts';

/** The commits of a checkpoint. They are well-formed, and nothing else is known of them. */
export interface Incoming {
  snapshot: string;
  /** The last commit that the session made. */
  tip: string | null;
  /** The snapshot if it has uncommitted changes, else the tip. */
  last: string | null;
  given: string | null;
}

/** Throws `GitError` if the bundle is damaged, or stands on commits that the store lacks. */
export async function readCheckpoint(context: Context, store: Git, bundle: Buffer): Promise<Incoming> {
  const file = path.join(context.dir, 'incoming');
  await writeFile(file, bundle);
  const refs = await receiveBundle(store, file).finally(() => rm(file));
  // An empty revision names nothing.
  const at = (name: string, suffix: string) => (refs.has(name) ? `${refs.get(name)}${suffix}` : '');
  const [snapshot, given = null, largeFiles, tip = null, before, after] = await idsOf(store, [
    ...[SNAPSHOT_REF, GIVEN_REF, LARGE_FILES_REF].map((name) => at(name, '^{commit}')),
    ...['^^{commit}', '^^{tree}', '^{tree}'].map((suffix) => at(SNAPSHOT_REF, suffix)),
  ]);
  if (!snapshot) throw new GitError('it is not a checkpoint');
  if (largeFiles) await unpackLargeFiles(store, largeFiles);
  const isClean = after === (before ?? (await treeOf(store, null)));
  return { snapshot, tip, last: isClean ? tip : snapshot, given };
}

const DELIVERY = '/muster/delivery';

/** Runs a script in the clone, with a pack of what `commit` needs there. The node never writes into a used clone. */
export async function deliver(
  context: Context,
  branch: Branch,
  commit: string,
  script: string,
  env: Record<string, string>,
  more: { objects?: readonly string[]; files?: Record<string, string> } = {},
): Promise<string> {
  const dir = path.join(context.dir, 'delivery');
  const mounts = [...branch.mounts, { source: dir, target: DELIVERY, writable: false }];
  const store = storeOf(context, branch);
  const revisions = [commit, ...(more.objects ?? []), '--not', ...branch.shown];
  const input = `${revisions.join('\n')}\n`;
  await mkdir(dir, { recursive: true });
  try {
    const pack = stream(store, ['pack-objects', '--quiet', '--revs', '--stdout'], {
      input,
    });
    await saveTo(path.join(dir, 'pack'))(pack);
    if (branch.lfs) await copyLargeFiles(await largeFilesOf(store, revisions), [store.dir], dir);
    await writeFiles(dir, more.files ?? {});
    return await inClone(context, { ...branch, mounts }, (shell) => shell(script, { ...env, DELIVERY }));
  } finally {
    await rm(dir, { recursive: true });
  }
}
