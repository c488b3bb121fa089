// The bare repository that every computer pushes to, and what it saw.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { records, run } from '../git/run.ts';
import type { Site } from './site.ts';

export const BASE = 'main';

// A push to a folder runs this with the variables of the node that pushes.
const HOOK = `#!/bin/sh
[ "$1" = committed ] || exit 0
while read -r _ commit ref; do echo "$(date +%s%3N) $CHAOS_NAME $commit $ref"; done >>journal
`;

export interface Push {
  at: number;
  computer: string;
  commit: string;
  branch: string;
}

/** A push to the base. `head` is the commit that it brought in. */
export type Merge = Omit<Push, 'branch'> & { head: string };

export interface RemoteBranch {
  name: string;
  commit: string;
  /** The job's files at its tip. */
  files: string[];
  /** The sessions that wrote them. */
  sessions: string[];
  /** A file is here once for each commit that writes it. */
  written: string[];
}

export async function createRemote(site: Site) {
  const dir = path.join(site.dir, 'remote.git');
  const env = {
    ...site.envOf('remote'),
    EMAIL: 'chaos@example.com',
    GIT_AUTHOR_NAME: 'chaos',
    GIT_COMMITTER_NAME: 'chaos',
  };
  const git = (...args: string[]) => run({ dir, env }, args);
  mkdirSync(path.join(dir, 'hooks'), { recursive: true });
  await git('init', '--bare', '--template=', `--initial-branch=${BASE}`);
  await git('update-ref', 'HEAD', await git('commit-tree', '-m', 'Begin', await git('mktree')));
  writeFileSync(path.join(dir, 'journal'), '');
  writeFileSync(path.join(dir, 'hooks', 'reference-transaction'), HOOK, { mode: 0o755 });

  const journal = (): Push[] =>
    records(readFileSync(path.join(dir, 'journal'), 'utf8')).flatMap((line) => {
      const [at, computer = '', commit = '', ref = ''] = line.split(' ');
      return ref === 'HEAD'
        ? []
        : { at: Number(at), computer, commit, branch: ref.replace('refs/heads/', '') };
    });

  return {
    dir,
    cloneTo: (folder: string) => git('clone', '--quiet', '--no-hardlinks', '--template=', dir, folder),

    pushes: () => journal().filter(({ branch }) => branch !== BASE),

    /** Oldest first. The journal's own order can be off, since a hook runs after its push has landed. */
    async merges(): Promise<Merge[]> {
      const pushes = journal().filter(({ branch }) => branch === BASE);
      const commits = [...new Set(pushes.map(({ commit }) => commit))];
      const history = await git('rev-list', '--topo-order', '--reverse', '--parents', BASE, ...commits);
      return records(history).flatMap((line) => {
        const [id = '', , head = id] = line.split(' ');
        return pushes.flatMap(({ at, computer, commit }) =>
          commit === id ? { at, computer, commit, head } : [],
        );
      });
    },

    baseFiles: async () => records(await git('ls-tree', '-r', '--name-only', BASE)),

    /** Every branch but the base. `folderOf` gives the folder of the job that a branch belongs to. */
    async branches(folderOf: (branch: string) => string | undefined): Promise<RemoteBranch[]> {
      const found: RemoteBranch[] = [];
      for (const line of records(await git('for-each-ref', '--format=%(objectname) %(refname:short)'))) {
        const [commit = '', name = ''] = line.split(' ');
        if (name === BASE) continue;
        const within = [commit, '--', folderOf(name) ?? '.'];
        const [contents, written] = await Promise.all([
          run({ dir, env }, ['grep', '-e', '', ...within], { accept: [1] }),
          git('log', '--full-history', '--no-merges', '--format=', '--name-only', ...within),
        ]);
        const column = (index: number) => records(contents).map((row) => String(row.split(':')[index]));
        found.push({ name, commit, files: column(1), sessions: column(2), written: records(written) });
      }
      return found;
    },
  };
}
