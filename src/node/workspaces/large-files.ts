import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { largeFile } from '../../git/lfs.ts';
import { listTree } from '../../git/objects.ts';
import { type Git, GitError, run, stream } from '../../git/run.ts';
import { saveTo } from './save.ts';

// The content of Git LFS files is in no commit. So in a checkpoint it goes as a tree, with each file's id as its name.

/** Puts a large file into a store if `write` gives that very content. Tells whether the store now has it. */
export async function keepLargeFile(
  store: Git,
  id: string,
  write: (file: string) => Promise<string>,
): Promise<boolean> {
  const target = largeFile(store.dir, id);
  if (existsSync(target)) return true;
  const file = path.join(store.dir, 'large-file');
  try {
    if ((await write(file)) !== id) return false;
    await mkdir(path.dirname(target), { recursive: true });
    await rename(file, target);
    return true;
  } finally {
    await rm(file, { force: true });
  }
}

/** A commit that holds these of the store's large files. The store's environment names its author. */
export async function packLargeFiles(store: Git, ids: readonly string[]): Promise<string> {
  const files = ids.map((id) => `${largeFile('.', id)}\n`).join('');
  const blobs = await run(store, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: files });
  const entries = blobs.split('\n').map((blob, index) => `100644 blob ${blob}\t${ids[index]}\n`);
  const tree = await run(store, ['mktree'], { input: entries.join('') });
  return run(store, ['commit-tree', '-m', 'Large files', tree]);
}

/** Throws `GitError` if a file is not what its name says. */
export async function unpackLargeFiles(store: Git, commit: string): Promise<void> {
  for (const { id: blob, path: id } of await listTree(store, commit)) {
    const write = (file: string) => saveTo(file)(stream(store, ['cat-file', 'blob', blob]));
    if (!/^[\da-f]{64}$/.test(id) || !(await keepLargeFile(store, id, write)))
      throw new GitError('a large file in it is damaged');
  }
}
