import { existsSync } from 'node:fs';
import { chmod, readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import which from 'which';
import { configFile, valueOf } from '../../git/config.ts';
import { copyLargeFiles, fetchLargeFiles, largeFilesOf } from '../../git/lfs.ts';
import { copyObjects, type Entry, listSpecial, SUBMODULE } from '../../git/objects.ts';
import { type Config, type Git, gitFailure, run } from '../../git/run.ts';
import { formatConfig, layOut, type ObjectFormat, shallowOf } from '../../git/store.ts';
import { type Mount, seenAt } from '../../system/confined.ts';
import { confined } from './confined.ts';
import type { Context } from './context.ts';
import { TRAILER_HOOK } from './identity.ts';
import { expand, shellWord } from './paths.ts';
import { digest, type Source } from './source.ts';

export interface ClonePlan {
  /** Where a session sees it. */
  root: string;
  /** Where it lies. It is empty, or not there yet. */
  dir: string;
  source: Source;
  format: ObjectFormat;
  /** Has every object that the clone needs. */
  store: Git;
  mirror: string;
  /** What the clone reads from the mirror, with its history. With null it does not see the mirror. */
  borrowed: string | null;
  /** What is checked out, and the real commit that it stands for. */
  commit: string | null;
  realCommit: string | null;
  /** The branch that is checked out, and any others. With null the HEAD is detached. */
  branch: string | null;
  otherBranches: Record<string, string>;
}

export interface Clone {
  /** What git needs beside the clone itself. */
  mounts: Mount[];
  submodules: Entry[];
  lfs: boolean;
  notes: string[];
}

const LFS_PROGRAM = '/muster/bin/git-lfs';

const lfsSettings = (program: string): Config => [
  ['filter.lfs.process', `${shellWord(program)} filter-process`],
  ['filter.lfs.required', 'true'],
  ['lfs.skipdownloaderrors', 'true'],
];

// Git-lfs adds hooks wherever it finds none, and they fail unless it is also on the session's PATH.
const LFS_HOOKS = Object.fromEntries(
  ['pre-push', 'post-checkout', 'post-commit', 'post-merge'].map((name) => [`hooks/${name}`, '#!/bin/sh\n']),
);

// Collecting garbage in the background would race with the end of the session.
const SETTINGS: Config = [
  ['core.bare', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

// Working in parallel takes two thirds more CPU time, which pays only for many files and with cores to spare.
const WORKERS = Math.min(Math.floor(availableParallelism() / 2), 8) || 1;
const CHECK_OUT = `exec git -c checkout.workers=${WORKERS} -c checkout.thresholdForParallelism=2000 read-tree -u --reset HEAD`;

/** What `git init` would find out about the disk. */
const fileSystemSettings = ({ home }: Context): Config => [
  ['core.ignorecase', String(existsSync(path.join(home, 'TASKS')))],
  ['core.precomposeunicode', String(process.platform === 'darwin')],
];

/** The patterns that the owner ignores beyond those in the repository. */
async function ownExcludes({ env }: Context, { config, local }: Source): Promise<string> {
  const usual = path.join(env.XDG_CONFIG_HOME || '~/.config', 'git/ignore');
  const global = expand(valueOf(config, 'core.excludesfile') ?? usual, env.HOME ?? '/');
  const files = [global, path.join(local.url, 'info/exclude')];
  return (await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => '')))).join('\n');
}

export async function usesLfs(store: Git, entries: readonly Entry[]): Promise<boolean> {
  const attributes = entries.filter((entry) => /(^|\/)\.gitattributes$/.test(entry.path));
  const input = attributes.map(({ id }) => `${id}\n`).join('');
  return input !== '' && (await run(store, ['cat-file', '--batch'], { input })).includes('filter=lfs');
}

/** Puts the content of the large files into the clone, and gives how many could not be had. */
async function supplyLargeFiles(plan: ClonePlan, gitDir: string): Promise<number> {
  const { store, source, mirror, commit, realCommit } = plan;
  if (!commit || !realCommit) return 0;
  const ids = await largeFilesOf(store, ['--no-walk', commit]);
  const missing = await copyLargeFiles(ids, [store.dir, mirror, source.local.url], gitDir);
  if (missing.length === 0 || !source.remote) return missing.length;
  await fetchLargeFiles(store, source.remote, realCommit).catch(gitFailure);
  await copyLargeFiles(missing, [store.dir], mirror);
  return (await copyLargeFiles(missing, [mirror], gitDir)).length;
}

/** Makes a private clone. Its files are checked out inside the sandbox. */
export async function createClone(context: Context, plan: ClonePlan): Promise<Clone> {
  const { root, dir, store, commit, branch, borrowed } = plan;
  const name = digest(root, store.dir);
  const gitDir = path.join(dir, '.git');
  const objects = {
    source: path.join(plan.mirror, 'objects'),
    target: `/muster/objects/${name}`,
    writable: false,
  };
  const mounts = borrowed ? [objects] : [];
  const notes: string[] = [];

  const entries = commit ? await listSpecial(store, commit) : [];
  const needsLfs = await usesLfs(store, entries);
  const program = needsLfs && (await which('git-lfs', { path: context.env.PATH, nothrow: true }));
  if (program) mounts.push({ source: program, target: LFS_PROGRAM, writable: false });
  else if (needsLfs)
    notes.push(`Large files in ${root} are only pointers. Install git-lfs on this computer.`);

  const branches = Object.entries({
    ...plan.otherBranches,
    ...(branch && commit ? { [branch]: commit } : {}),
  });
  const hooks = { 'hooks/prepare-commit-msg': TRAILER_HOOK, ...(program ? LFS_HOOKS : {}) };
  const seen = (file: string) => seenAt(context.sandbox, mounts, file);
  await layOut(gitDir, {
    HEAD: branch ? `ref: refs/heads/${branch}\n` : `${commit}\n`,
    config: configFile([
      ...formatConfig(plan.format),
      ...SETTINGS,
      ...fileSystemSettings(context),
      ...(program ? lfsSettings(seen(LFS_PROGRAM)) : []),
    ]),
    'packed-refs': branches.map(([ref, id]) => `${id} refs/heads/${ref}\n`).join(''),
    'objects/info/alternates': borrowed ? `${seen(objects.target)}\n` : '',
    shallow: borrowed ? await shallowOf(store.dir) : '',
    'info/exclude': await ownExcludes(context, plan.source),
    ...hooks,
  });
  for (const hook of Object.keys(hooks)) await chmod(path.join(gitDir, hook), 0o755);
  if (commit && commit !== borrowed)
    await copyObjects(store, borrowed ? [commit, `^${borrowed}`] : [commit], gitDir);

  const missing = program ? await supplyLargeFiles(plan, gitDir) : 0;
  if (missing > 0)
    notes.push(`${missing} of the large files in ${root} could not be fetched, and are only pointers.`);
  if (commit) {
    const place = { root, mounts: [{ source: dir, target: root, writable: true }, ...mounts] };
    await confined(context, place, (shell) => shell(CHECK_OUT));
  }
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE);
  return { mounts, submodules, lfs: needsLfs, notes };
}
