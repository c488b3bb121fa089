import { existsSync } from 'node:fs';
import { appendFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { configFile, readConfig, subsections } from '../../git/config.ts';
import { copyLargeFiles, fetchLargeFiles, largeFilesOf } from '../../git/lfs.ts';
import { listTree, SUBMODULE } from '../../git/objects.ts';
import { fetchCommit } from '../../git/remote.ts';
import { type Config, type Git, GitError, gitFailure, run, unconfigured } from '../../git/run.ts';
import { formatConfig, layOut } from '../../git/store.ts';
import { withoutCredentials } from '../../git/url.ts';
import { usesLfs } from '../workspaces/clone.ts';
import { makeFolder } from '../workspaces/mounts.ts';
import type { Source } from '../workspaces/source.ts';
import { submoduleSource } from '../workspaces/submodules.ts';

const SETTINGS: Config = [
  ['core.hooksPath', '/dev/null'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];
const LFS: Config = [
  ['filter.lfs.process', 'git-lfs filter-process'],
  ['filter.lfs.required', 'true'],
];

const dataOf = ({ dir }: Git) => path.join(dir, '.git');
const configure = (git: Git, config: Config) =>
  appendFile(path.join(dataOf(git), 'config'), configFile(config));

/** Makes an empty repository for commits with ids like this one. No hook runs in it. */
export async function createCheckout(place: Git, commit: string): Promise<Git> {
  const config = configFile([...formatConfig(commit.length === 64 ? 'sha256' : 'sha1'), ...SETTINGS]);
  await layOut(dataOf(place), { HEAD: 'ref: refs/heads/unborn\n', config });
  return unconfigured(place);
}

async function supplyLargeFiles(git: Git, { local, remote }: Source, commit: string): Promise<void> {
  const ids = await largeFilesOf(git, ['--no-walk', commit]);
  if (ids.length === 0) return;
  const lacking = async () => (await copyLargeFiles(ids, [local.url], dataOf(git))).length;
  if (remote && (await lacking())) await fetchLargeFiles(git, remote, commit);
  if (await lacking()) throw new GitError('some of its large files could not be fetched');
  await configure(git, LFS);
}

/** Writes out a fetched commit, with its large files and submodules. Throws `GitError` if any is missing. */
export async function fillCheckout(git: Git, source: Source, commit: string): Promise<void> {
  await writeFile(path.join(dataOf(git), 'HEAD'), `${commit}\n`);
  const entries = await listTree(git, commit);
  if (await usesLfs(git, entries)) await supplyLargeFiles(git, source, commit);
  await run(git, ['read-tree', '-u', '--reset', 'HEAD']);
  await configure(git, [['remote.origin.url', withoutCredentials((source.remote ?? source.local).url)]]);
  if (!entries.some((entry) => entry.path === '.gitmodules')) return;

  const declared = await readConfig(git, `--blob=${commit}:.gitmodules`, '--no-includes');
  for (const [name, folder] of subsections(declared, 'submodule', 'path')) {
    const id = entries.find((entry) => entry.mode === SUBMODULE && entry.path === folder)?.id;
    if (!id) continue;
    const own = submoduleSource(source, name, path.join(path.dirname(source.local.url), folder), declared);
    const inner = await createCheckout({ ...git, dir: makeFolder(git.dir, folder) }, id);
    let failure: GitError | void = new GitError(
      "it is neither set up in your checkout nor on the repository's server",
    );
    for (const from of [existsSync(own.local.url) && own.local, own.remote])
      if (failure && from) failure = await fetchCommit(inner, from, id).catch(gitFailure);
    if (failure) throw new GitError(`the submodule ${folder} could not be fetched: ${failure.message}`);
    await fillCheckout(inner, own, id);
    await configure(git, [[`submodule.${name}.active`, 'true']]);
  }
}
