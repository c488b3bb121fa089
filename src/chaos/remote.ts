// The bare repository that every computer pushes to, and what it saw.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { records, run } from '../git/run.ts';
import type { Site } from './site.ts';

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

export interface RemoteBranch {
  name: string;
  commit: string;
  /** The job's files at its tip. */
  files: string[];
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
  await git('init', '--bare', '--template=', '--initial-branch=main');
  await git('update-ref', 'HEAD', await git('commit-tree', '-m', 'Begin', await git('mktree')));
  writeFileSync(path.join(dir, 'journal'), '');
  writeFileSync(path.join(dir, 'hooks', 'reference-transaction'), HOOK, { mode: 0o755 });

  return {
    cloneTo: (folder: string) => git('clone', '--quiet', '--no-hardlinks', '--template=', dir, folder),

    pushes: (): Push[] =>
      records(readFileSync(path.join(dir, 'journal'), 'utf8')).map((line) => {
        const [at, computer = '', commit = '', ref = ''] = line.split(' ');
        return { at: Number(at), computer, commit, branch: ref.replace('refs/heads/', '') };
      }),

    /** Every branch but the base. `folderOf` gives the folder of the job that a branch belongs to. */
    async branches(folderOf: (branch: string) => string | undefined): Promise<RemoteBranch[]> {
      const found: RemoteBranch[] = [];
      for (const line of records(await git('for-each-ref', '--format=%(objectname) %(refname:short)'))) {
        const [commit = '', name = ''] = line.split(' ');
        if (name === 'main') continue;
        const within = ['--name-only', commit, '--', folderOf(name) ?? '.'];
        const [files, written] = await Promise.all([
          git('ls-tree', '-r', ...within),
          git('log', '--full-history', '--no-merges', '--format=', ...within),
        ]);
        found.push({ name, commit, files: records(files), written: records(written) });
      }
      return found;
    },
  };
}

export type Remote = Awaited<ReturnType<typeof createRemote>>;
