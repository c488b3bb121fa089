import { randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { contentsOf, overlapping } from './objects.ts';
import { reaching, type Remote } from './remote.ts';
import { type Git, run } from './run.ts';

const MAX_POINTER_BYTES = 1024;
const POINTER =
  /\nversion https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\n/g;

/** Where a repository's data holds the content of a large file. */
export const largeFile = (gitDir: string, id: string): string =>
  path.join(gitDir, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id);

/** The large files that these revisions point to. */
export async function largeFilesOf(store: Git, revisions: readonly string[]): Promise<string[]> {
  const small = contentsOf(store, [`--filter=blob:limit=${MAX_POINTER_BYTES}`, ...revisions]);
  const ids = new Set<string>();
  for await (const chunk of overlapping(small, MAX_POINTER_BYTES)) {
    for (const [, id = ''] of chunk.toString('latin1').matchAll(POINTER)) ids.add(id);
  }
  return [...ids];
}

/** Copies large files from the first repository that has each, and gives those that none has. */
export async function copyLargeFiles(ids: readonly string[], from: readonly string[], to: string) {
  const missing: string[] = [];
  for (const id of ids) {
    const target = largeFile(to, id);
    if (existsSync(target)) continue;
    const source = from.map((dir) => largeFile(dir, id)).find((file) => existsSync(file));
    if (!source) {
      missing.push(id);
      continue;
    }
    await mkdir(path.dirname(target), { recursive: true });
    const part = `${target}.${randomUUID()}`;
    await copyFile(source, part, constants.COPYFILE_FICLONE);
    await rename(part, target);
  }
  return missing;
}

// Both take the server's address from `.lfsconfig` at the store's HEAD, which must be a trusted commit.

/** Downloads a commit's large files into the store, but for those in the store that it borrows from. */
export async function fetchLargeFiles(store: Git, remote: Remote, commit: string): Promise<void> {
  await run(reaching(store, remote), ['lfs', 'fetch', 'origin', commit]);
}

export async function pushLargeFiles(store: Git, remote: Remote, ids: readonly string[]): Promise<void> {
  for (let first = 0; first < ids.length; first += 1000) {
    await run(reaching(store, remote), [
      'lfs',
      'push',
      '--object-id',
      'origin',
      ...ids.slice(first, first + 1000),
    ]);
  }
}
