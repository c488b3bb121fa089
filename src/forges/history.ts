// What git can tell of a remote's commits, in a bare store that only the node writes.

import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { writeFiles } from '../git/files.ts';
import { updateMirror } from '../git/mirror.ts';
import { fetchCommit, listRefs, type Remote } from '../git/remote.ts';
import { type Git, GitError, records, run, withConfig } from '../git/run.ts';
import { createStore, forkOf, isAncestor, storeAt, treeOf } from '../git/store.ts';
import { withoutCredentials } from '../git/url.ts';
import { ForgeError } from './forge.ts';
import { soon } from './wire.ts';

interface HistoryOptions {
  dir: string;
  remote: Remote;
  /** Runs the jobs of this folder one after another. */
  inTurn<T>(job: () => Promise<T>): Promise<T>;
}

/** It outranks the repository's own attributes, so that they choose no merge driver and no filter. */
const ATTRIBUTES = '* !merge !filter !working-tree-encoding -text -ident\n';
/** How many of the base's commits are tried as the squash or the rebase of a branch. */
const MOST_CANDIDATES = 100;
const SHUT_OUT = /permission denied|authentication failed|could not read username|host key verification/i;

export type History = ReturnType<typeof createHistory>;

export function createHistory({ dir, remote, inTurn }: HistoryOptions) {
  const fetched = new LRUCache<string, true>({ max: 1000 });
  const merges = new LRUCache<string, { tree: string | null }>({ max: 1000 });

  /** The store for commits of this kind. */
  async function storeFor(commit = ''): Promise<Git> {
    const format = commit.length === 64 ? 'sha256' : 'sha1';
    const store = path.join(dir, `${format}.git`);
    await createStore(store, format);
    return storeAt(store, remote.env);
  }

  /** A base is kept under a ref, so that the next fetch brings only what is new. */
  async function bring(commit: string, isBase = false): Promise<Git> {
    const store = await storeFor(commit);
    if (!fetched.has(commit)) await (isBase ? updateMirror : fetchCommit)(store, remote, commit);
    fetched.set(commit, true);
    return store;
  }

  /** The tree that merging gives, or null for a conflict. `merge-tree` would need git 2.38. */
  async function mergedTree(store: Git, base: string, head: string): Promise<string | null> {
    const known = merges.get(base + head);
    if (known) return known.tree;
    const forks = records(await run(store, ['merge-base', '--all', base, head], { accept: [1] }));
    if (forks.length === 0) return null;
    const scratch = path.join(dir, 'merging');
    const files = path.join(scratch, 'files');
    const clear = () => rm(scratch, { recursive: true, force: true });
    await clear();
    await mkdir(files, { recursive: true });
    await writeFiles(store.dir, { 'info/attributes': ATTRIBUTES });
    // The work tree starts empty, and git writes only the files that the merge touches.
    const env = { ...store.env, GIT_WORK_TREE: files, GIT_INDEX_FILE: path.join(scratch, 'index') };
    const git = withConfig({ dir: files, env }, [['core.symlinks', 'false']]);
    try {
      await run(git, ['read-tree', base]);
      const clean = await run(git, ['merge-recursive', ...forks, '--', base, head]).then(
        () => true,
        async (error: unknown) => {
          // Only a conflict fails without a complaint, or leaves entries unmerged.
          if (error instanceof GitError && error.message === 'git failed') return false;
          if (await run(git, ['ls-files', '--unmerged'])) return false;
          throw error;
        },
      );
      const tree = clean ? await run(git, ['write-tree']) : null;
      merges.set(base + head, { tree });
      return tree;
    } finally {
      await clear();
    }
  }

  /** The oldest commit of the base's own line that holds the head or, after a squash or rebase, its change. */
  async function holder(store: Git, base: string, head: string): Promise<string | null> {
    if (await isAncestor(store, head, base)) {
      const range = `${head}..${base}`;
      const after = new Set(records(await run(store, ['rev-list', '--ancestry-path', range])));
      const line = records(await run(store, ['rev-list', '--first-parent', '--parents', range]));
      const [commit, parent] = line.map((row) => row.split(' ')).findLast(([id = '']) => after.has(id)) ?? [];
      return commit && parent !== head ? commit : head;
    }
    const fork = await forkOf(store, head, [base]);
    if (!fork) return null;
    const names = ['--name-only', '--no-renames', '-z'];
    const changed = new Set(records(await run(store, ['diff', ...names, fork, head]), '\0'));
    const log = ['log', '--first-parent', '-m', '--reverse', '--format=/%H', ...names, `${fork}..${base}`];
    // Only a commit that touches the branch's files can complete its change, once all have been touched.
    const untouched = new Set(changed);
    const candidates = new Set<string>();
    let commit = '';
    for (const entry of records(await run(store, log), '\0')) {
      const name = entry.replace(/^\n/, '');
      if (name.startsWith('/')) commit = name.slice(1);
      else if (changed.has(name)) {
        untouched.delete(name);
        if (untouched.size === 0) candidates.add(commit);
      }
    }
    for (const candidate of [...candidates].slice(-MOST_CANDIDATES)) {
      if ((await mergedTree(store, candidate, head)) === (await treeOf(store, candidate))) return candidate;
    }
    return null;
  }

  /** Runs a job that has the store to itself, and words git's failures for the card. */
  const alone = <T>(job: () => Promise<T>): Promise<T> =>
    inTurn(job).catch((cause: unknown) => {
      if (!(cause instanceof GitError)) throw cause;
      const failure = `git failed on ${withoutCredentials(remote.url)}: ${cause.message}.`;
      throw SHUT_OUT.test(cause.message)
        ? new ForgeError(`${failure} On that computer, see that \`git fetch\` works without asking.`, null, {
            cause,
          })
        : new ForgeError(`${failure} Muster will try again.`, soon(), { cause });
    });

  /** The commit of each branch, or undefined where the remote has no such branch. */
  async function tips(...branches: string[]) {
    const names = branches.map((branch) => `refs/heads/${branch}`);
    const { refs } = await listRefs(await storeFor(), remote, ['HEAD', ...names]);
    return names.map((name) => refs.get(name));
  }

  const conflicts = (base: string, head: string): Promise<boolean> =>
    alone(async () => {
      await bring(base, true);
      return (await mergedTree(await bring(head), base, head)) === null;
    });

  // `conflicts` takes its own turn. The others are for use within `alone`.
  return { dir, remote, alone, conflicts, storeFor, tips, bring, mergedTree, holder };
}
