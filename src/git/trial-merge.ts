import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { copyObjects, type Entry } from './objects.ts';
import { type Git, GitError, records, run } from './run.ts';
import { commitOf, createStore, storeAt } from './store.ts';

export interface TrialMerge {
  /** Has the files as git leaves them, with conflict markers. Not for pushing. */
  commit: string;
  /** The index entries of the paths in conflict. */
  unmerged: (Entry & { stage: string })[];
}

const NOBODY = {
  GIT_AUTHOR_NAME: 'Muster',
  GIT_AUTHOR_EMAIL: 'muster@localhost',
  GIT_COMMITTER_NAME: 'Muster',
  GIT_COMMITTER_EMAIL: 'muster@localhost',
};

/**
 * Merges two commits of a store in the new folder `dir`, which the caller deletes. With no configuration,
 * no program that the files name can run. A merge without a work tree would need git 2.38.
 */
export async function tryMerge(store: Git, dir: string, ours: string, theirs: string): Promise<TrialMerge> {
  const data = path.join(dir, 'data');
  const files = path.join(dir, 'files');
  await createStore(data, ours.length === 64 ? 'sha256' : 'sha1', store.dir);
  await writeFile(path.join(data, 'HEAD'), `${ours}\n`);
  await mkdir(files);
  const git = {
    ...storeAt(data, { ...store.env, ...NOBODY, GIT_WORK_TREE: files }, store.signal),
    dir: files,
  };

  await run(git, ['read-tree', '-u', '--reset', 'HEAD']);
  await run(git, ['merge', '--quiet', '--no-ff', '--no-commit', theirs], { accept: [1] });
  if (!(await commitOf(git, 'MERGE_HEAD'))) throw new GitError('git could not begin the merge');
  const unmerged = records(await run(git, ['ls-files', '--unmerged', '-z']), '\0').map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', id = '', stage = ''] = line.slice(0, tab).split(' ');
    return { mode, id, stage, path: line.slice(tab + 1) };
  });
  const input = unmerged.map((entry) => `${entry.path}\0`).join('');
  await run(git, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  const tree = await run(git, ['write-tree']);
  const commit = await run(git, ['commit-tree', '-p', ours, '-p', theirs, '-m', 'Merge', tree]);
  await copyObjects(git, [commit, `^${ours}`, `^${theirs}`, ...unmerged.map(({ id }) => id)], store.dir);
  return { commit, unmerged };
}
