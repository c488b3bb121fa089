import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { FOLDER, listTree } from '../../git/objects.ts';
import { fetchCommit } from '../../git/remote.ts';
import { writeExcerpt } from '../../git/replay.ts';
import { type Git, records, run } from '../../git/run.ts';
import { commitOf, createStore, isAncestor, storeAt } from '../../git/store.ts';
import type { Mount } from '../../system/confined.ts';
import { type Base, freshBase } from './base.ts';
import { createClone } from './clone.ts';
import type { Context } from './context.ts';
import type { Folder, RepositoryFolders } from './folders.ts';
import { identityEnv } from './identity.ts';
import { makeFolder, nest } from './mounts.ts';
import { ancestors, within } from './paths.ts';
import { digest, readSource, type Source } from './source.ts';
import { addSubmodules } from './submodules.ts';

/** A task's branch in the repository that it writes to. Plain JSON. */
export interface Branch {
  repository: RepositoryFolders;
  /** The store of this task's commits. No session sees it. */
  store: string;
  /** What git needs to work in the clone. */
  mounts: Mount[];
  env: Record<string, string>;
  lfs: boolean;
  unpublished: boolean;
  base: string | null;
  /** The base, or what earlier work on this branch came to. */
  start: string | null;
  /** The commits that the clone began with. */
  shown: string[];
  /** Those of their history that the task's commits may stand on. */
  footing: string[];
  /** The clone's HEAD when it was last collected. */
  head: string | null;
  /** The last collected commit. Null while the task has none. */
  tip: string | null;
  /** What the branch was last seen at, or set to. */
  remote: string | null;
  local: string | null;
  /** Every tip so far. Wherever one of them has landed, a later one may replace it. */
  sent: string[];
  /** A tip that is known to be somewhere else. */
  safe: string | null;
}

/** Rules that the folders above lay down for a folder. Without them, ignored files would be committed. */
const INHERITED = ['.gitignore', '.gitattributes'];

/** Fetches what earlier holders left of this branch, and gives the furthest of it. */
async function earlierWork({ branch, env }: Context, store: Git, source: Source, { landed }: Base) {
  const ref = `refs/heads/${branch}`;
  const stored = !source.owner && existsSync(source.local.url);
  const kept =
    source.owner?.checkout.refs.get(ref) ??
    (stored ? await commitOf(storeAt(source.local.url, env), ref) : null);
  if (kept) await fetchCommit(store, source.local, kept);
  if (landed && source.remote) await fetchCommit(store, source.remote, landed);
  const furthest = kept && (!landed || (await isAncestor(store, landed, kept))) ? kept : landed;
  return { kept, furthest };
}

async function excerpt(store: Git, commit: string, folders: readonly Folder[]): Promise<string> {
  const above = folders.flatMap((folder) => ancestors(folder.path));
  const rules = above.flatMap((folder) => INHERITED.map((name) => path.join(folder, name)));
  const paths = folders.map((folder) => folder.path);
  const entries = await listTree(store, commit, [...paths, ...rules]);
  return writeExcerpt(
    store,
    entries.filter((entry) => (entry.mode === FOLDER ? paths : rules).includes(entry.path)),
  );
}

function mountsOf(clone: string, { root, folders }: RepositoryFolders): Mount[] {
  const [outermost] = folders;
  const top = outermost?.path === '' ? [] : [{ path: '', writable: false }];
  const locked = !(outermost?.path === '' && outermost.writable);
  const data = locked && folders.some((folder) => folder.writable) ? [{ path: '.git', writable: true }] : [];
  return [...top, ...data, ...folders].map((folder) => ({
    source: makeFolder(clone, folder.path),
    target: path.join(root, folder.path),
    writable: folder.writable,
  }));
}

/** Gives a task its own copy of a repository's folders. `branch` is null if none of them is writable. */
export async function openRepository(context: Context, repository: RepositoryFolders) {
  const { root, folders } = repository;
  const writes = folders.some((folder) => folder.writable);
  const whole = folders[0]?.path === '';
  const source = await readSource(context, repository);
  const base = await freshBase(context, repository, source);

  const store = storeAt(path.join(context.dir, digest(root)), context.env, context.signal);
  await createStore(store.dir, base.format, base.mirror.dir);
  if (base.commit) await writeFile(path.join(store.dir, 'HEAD'), `${base.commit}\n`);
  const { kept, furthest } = writes
    ? await earlierWork(context, store, source, base)
    : { kept: null, furthest: null };
  const resumed =
    furthest && !(base.commit && (await isAncestor(store, furthest, base.commit))) ? furthest : null;
  const start = resumed ?? base.commit;
  const commit = start && !whole ? await excerpt(store, start, folders) : start;
  const borrowed = whole ? base.commit : null;
  const baseShown = borrowed ?? (resumed ? null : commit);

  const plan = {
    root,
    source,
    store,
    format: base.format,
    mirror: base.mirror.dir,
    borrowed,
    commit,
    realCommit: start,
    branch: writes ? context.branch : base.name,
    otherBranches: baseShown ? { [base.name]: baseShown } : {},
  };
  const clone = await createClone(context, plan);
  const submodules = await addSubmodules(context, plan, clone, base.commit);
  const absent = folders.filter((folder) => !existsSync(path.join(clone.dir, folder.path)));
  const own = mountsOf(clone.dir, repository).filter(
    ({ target }) => !submodules.mounts.some((mount) => within(mount.target, target)),
  );
  const mounts = nest([...own, ...clone.mounts, ...submodules.mounts]);
  const notes = [
    ...(base.note ? [base.note] : []),
    ...(resumed ? [`Work goes on from the commits that ${context.branch} already had.`] : []),
    ...absent.map((folder) => `${path.join(root, folder.path)} has no committed files, so it began empty.`),
    ...clone.notes,
    ...submodules.notes,
  ];
  if (!writes) return { mounts, notes, branch: null };

  const shown = [...new Set([commit, borrowed].flatMap((id) => id ?? []))];
  const span = borrowed ? ['--boundary', `${borrowed}...${resumed}`] : [`${resumed}`];
  const earlier = resumed && whole ? records(await run(store, ['rev-list', ...span])) : [];
  const branch: Branch = {
    repository,
    store: store.dir,
    mounts,
    env: identityEnv(source.config, context.env, context.agent),
    lfs: clone.lfs,
    unpublished: base.unpublished,
    base: base.commit,
    start,
    shown,
    footing: [...shown, ...earlier.map((line) => line.replace('-', ''))],
    head: commit,
    tip: resumed,
    remote: base.landed,
    // A kept branch that this work does not build on is somebody's, and stays.
    local: kept === furthest ? kept : null,
    sent: [],
    safe: resumed,
  };
  return { mounts, notes, branch };
}
