import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../system/confined.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { type Folder, holdsRepository } from './folders.ts';
import { real } from './paths.ts';
import { isGitDir, repositoryIn } from './search.ts';
import { WorkspaceError } from './workspace.ts';

// Git runs what a repository's configuration names, even for `git status` in a shell's prompt. So a session
// that works in place cannot make one at the top of its folder, and one made further down is disabled.

/** Lists the folders that a session may be writing to, so that they are swept after a crash too. */
const MARKER = 'in-place.json';

function disableRepositories(dir: string, found: string[]): void {
  const { mode, uid } = lstatSync(dir);
  const shut = (mode & 0o700) !== 0o700;
  // A session runs as the owner, so it could take away the rights that this sweep needs, but only to its own.
  if (shut && uid === process.getuid?.()) chmodSync(dir, mode | 0o700);
  try {
    const entries = readdirSync(dir, { withFileTypes: true });
    const bare = isGitDir(entries);
    for (const entry of entries) {
      const file = path.join(dir, entry.name);
      if (entry.isDirectory()) disableRepositories(file, found);
      const placeholder = entry.name === '.git' && entry.isDirectory() && readdirSync(file).length === 0;
      if ((entry.name.toLowerCase() === '.git' && !placeholder) || (bare && entry.name === 'HEAD')) {
        renameSync(file, `${file}.disabled-${randomBytes(4).toString('hex')}`);
        if (path.basename(dir) !== '.git') found.push(dir);
      }
    }
  } catch (error) {
    if (!['EACCES', 'ENOENT', 'EROFS'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    if (shut && uid === process.getuid?.()) chmodSync(dir, mode);
  }
}

const marked = (taskDir: string) =>
  ((readJson(path.join(taskDir, MARKER)) ?? []) as string[]).filter((dir) => real(dir) === dir);

/** Disables the repositories that a session made, and gives a note for each. Call it while none runs. */
export function sweep(taskDir: string): string[] {
  const found: string[] = [];
  for (const dir of marked(taskDir)) disableRepositories(dir, found);
  return found.map(
    (dir) => `The session made a git repository in ${dir}. It was renamed so that git ignores it.`,
  );
}

/** Gives the folders back to their owner. */
export function leave(taskDir: string): void {
  sweep(taskDir);
  for (const placeholder of marked(taskDir).map((dir) => path.join(dir, '.git'))) {
    if (existsSync(placeholder)) rmdirSync(placeholder);
  }
  rmSync(path.join(taskDir, MARKER), { force: true });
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
  await writeJson(path.join(taskDir, MARKER), written);
  const nothing = path.join(taskDir, 'nothing');
  mkdirSync(nothing, { recursive: true });
  return [
    ...folders.map(({ path: dir, writable }) => ({ source: dir, target: dir, writable })),
    ...written.map((dir) => ({ source: nothing, target: path.join(dir, '.git'), writable: false })),
  ];
}
