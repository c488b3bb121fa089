import { existsSync } from 'node:fs';
import { mkdir, readFile, rename } from 'node:fs/promises';
import path from 'node:path';
import { configFile } from './config.ts';
import { writeFiles } from './files.ts';
import { type Config, type Git, gitFailure, records, run, unconfigured } from './run.ts';

export type ObjectFormat = 'sha1' | 'sha256';

export const formatConfig = (format: ObjectFormat): Config =>
  format === 'sha1'
    ? [['core.repositoryformatversion', '0']]
    : [
        ['core.repositoryformatversion', '1'],
        ['extensions.objectformat', format],
      ];

// Others borrow from a store, so it never drops an object.
const STORE: Config = [
  ['core.bare', 'true'],
  ['core.hooksPath', '/dev/null'],
  ['gc.pruneExpire', 'never'],
  ['gc.autoDetach', 'false'],
  ['maintenance.autoDetach', 'false'],
];

/** Where a repository's history is cut off, as the text of its `shallow` file. Empty if nowhere. */
export async function shallowOf(dir: string): Promise<string> {
  const file = path.join(dir, 'shallow');
  return existsSync(file) ? readFile(file, 'utf8') : '';
}

/** Lays out an empty repository's data. Writing these few files saves starting `git init`. */
export async function layOut(dir: string, files: Record<string, string>): Promise<void> {
  await Promise.all(['objects/pack', 'refs'].map((name) => mkdir(path.join(dir, name), { recursive: true })));
  await writeFiles(dir, files);
}

/** A bare repository that only the node writes. It appears whole or not at all. */
export async function createStore(dir: string, format: ObjectFormat, borrowsFrom?: string): Promise<void> {
  if (existsSync(dir)) return;
  await layOut(`${dir}.new`, {
    HEAD: 'ref: refs/heads/unborn\n',
    config: configFile([...formatConfig(format), ...STORE]),
    // Absolute, since git-lfs does not follow a relative one.
    'objects/info/alternates': borrowsFrom ? `${borrowsFrom}/objects\n` : '',
    shallow: borrowsFrom ? await shallowOf(borrowsFrom) : '',
  });
  await rename(`${dir}.new`, dir);
}

/** Runs git in a store. Naming it outright keeps git from searching the folders above. */
export function storeAt(dir: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Git {
  return unconfigured({ dir, env: { ...env, GIT_DIR: dir }, signal });
}

export async function commitOf(git: Git, revision: string): Promise<string | null> {
  return (
    (await run(git, ['rev-parse', '--quiet', '--verify', `${revision}^{commit}`], { accept: [1] })) || null
  );
}

/** The id that each revision names, or null. One process answers for all. */
export async function idsOf(git: Git, revisions: readonly string[]): Promise<(string | null)[]> {
  const input = `${revisions.join('\n')}\n`;
  const answers = records(await run(git, ['cat-file', '--batch-check=%(objectname)'], { input }));
  return answers.map((answer) => (answer.includes(' ') ? null : answer));
}

/** False also where one of the two is unknown. */
export const isAncestor = (git: Git, older: string, newer: string): Promise<boolean> =>
  run(git, ['merge-base', '--is-ancestor', older, newer]).then(
    () => true,
    (error) => !gitFailure(error),
  );

/** The newest commit that `commit` shares with any of the others. */
export async function forkOf(git: Git, commit: string, others: readonly string[]): Promise<string | null> {
  if (others.length === 0) return null;
  return (await run(git, ['merge-base', commit, ...others], { accept: [1] })) || null;
}

/** With null, the empty tree. */
export const treeOf = (git: Git, commit: string | null): Promise<string> =>
  run(git, commit ? ['rev-parse', `${commit}^{tree}`] : ['hash-object', '-t', 'tree', '--stdin']);
