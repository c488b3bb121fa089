import { randomBytes } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../system/confined.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { type Folder, holdsRepository } from './folders.ts';
import { makeFolder } from './mounts.ts';
import { real } from './paths.ts';
import { isGitDir, repositoryIn } from './search.ts';
import { WorkspaceError } from './workspace.ts';

// Git runs what a repository's configuration names, even for `git status` in a shell's prompt. So a session
// that works in place cannot make one at the top of its folder, and one made further down is disabled.

/** Lists the folders that a session may be writing to, so that they are swept after a crash too. */
const MARKER = 'in-place.json';

const OUT_OF_REACH = ['EACCES', 'ENOENT', 'EROFS', 'ENAMETOOLONG'];

/** Paths are held as latin1, so that a name which is not valid text is reached too. */
const asBytes = (file: string) => Buffer.from(file).toString('latin1');
const onDisk = (file: string) => Buffer.from(file, 'latin1');

function disableRepositories(dir: string, found: Set<string>, spared?: string): void {
  try {
    // A session runs as the owner, so it can take away the rights that this needs.
    const { mode, uid } = lstatSync(onDisk(dir));
    const shut = (mode & 0o700) !== 0o700 && uid === process.getuid?.();
    if (shut) chmodSync(onDisk(dir), mode | 0o700);
    const entries = readdirSync(onDisk(dir), { withFileTypes: true, encoding: 'latin1' });
    const bare = isGitDir(entries);
    for (const entry of entries) {
      if (entry.name === spared) continue;
      const file = path.join(dir, entry.name);
      if (entry.isDirectory()) disableRepositories(file, found);
      const pointer = entry.name.toLowerCase() === '.git';
      if (pointer ? entry.isDirectory() && isEmpty(file) : !(bare && entry.name === 'HEAD')) continue;
      renameSync(onDisk(file), onDisk(`${file}.disabled-${randomBytes(4).toString('hex')}`));
      found.add(onDisk(dir.replace(/\/\.git$/, '')).toString());
    }
    if (shut) chmodSync(onDisk(dir), mode);
  } catch (error) {
    // Out of the owner's reach, and so of the owner's git.
    if (!OUT_OF_REACH.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

function isEmpty(dir: string): boolean {
  try {
    return readdirSync(onDisk(dir)).length === 0;
  } catch {
    return false;
  }
}

/** A folder that is written to, and the identity of the empty `.git` that is sealed off in it. */
interface Marked {
  dir: string;
  placeholder: string;
}

function identityOf(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

const marked = (taskDir: string) =>
  ((readJson(path.join(taskDir, MARKER)) ?? []) as Marked[]).filter(({ dir }) => real(dir) === dir);

/** Disables the repositories that a session made, and gives a note for each. Call it while none runs. */
export function sweep(taskDir: string): string[] {
  const found = new Set<string>();
  for (const { dir, placeholder } of marked(taskDir)) {
    // No session can write to the placeholder, so a repository in it is the owner's.
    const sealed = identityOf(path.join(dir, '.git')) === placeholder;
    disableRepositories(asBytes(dir), found, sealed ? '.git' : undefined);
  }
  return [...found].map(
    (dir) => `The session made a git repository in ${dir}. It was renamed so that git ignores it.`,
  );
}

/** Gives the folders back to their owner. */
export function leave(taskDir: string): void {
  sweep(taskDir);
  for (const placeholder of marked(taskDir).map(({ dir }) => path.join(dir, '.git'))) {
    if (isEmpty(asBytes(placeholder))) rmdirSync(placeholder);
  }
  rmSync(path.join(taskDir, MARKER), { force: true });
}

/** For a system that cannot mount, where nothing assures that a session's last process is gone before the sweep. */
export function refuseInPlace(folders: readonly Folder[]): void {
  const written = folders.find(({ writable }) => writable);
  if (!written) return;
  throw new WorkspaceError(
    `${written.path} is not in a git repository, and on macOS such a folder can only be read. ` +
      'Run `git init` there and commit its files, or give it with --read-dir.',
  );
}

export async function enter(taskDir: string, folders: readonly Folder[]): Promise<Mount[]> {
  if (folders.length === 0) return [];
  sweep(taskDir);
  for (const folder of folders) {
    if (real(folder.path) !== folder.path) {
      throw new WorkspaceError(
        `${folder.path} is gone, or has become a link. Put the folder back, then retry.`,
      );
    }
    const repository = await repositoryIn(folder.path, 'whole');
    if (repository) throw holdsRepository(folder.path, repository);
  }
  const written = folders.filter(({ writable }) => writable).map((folder) => folder.path);
  const marks = written.map((dir) => ({ dir, placeholder: identityOf(makeFolder(dir, '.git')) }));
  await writeJson(path.join(taskDir, MARKER), marks);
  const nothing = path.join(taskDir, 'nothing');
  mkdirSync(nothing, { recursive: true });
  return [
    ...folders.map(({ path: dir, writable }) => ({ source: dir, target: dir, writable })),
    ...written.map((dir) => ({ source: nothing, target: path.join(dir, '.git'), writable: false })),
  ];
}
