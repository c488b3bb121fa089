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
import type { Branch } from './branch.ts';
import { createClone } from './clone.ts';
import type { Context } from './context.ts';
import type { Folder, RepositoryFolders } from './folders.ts';
import { identityEnv } from './identity.ts';
import { makeFolder, nest } from './mounts.ts';
import { ancestors, within } from './paths.ts';
import { digest, readSource, type Source } from './source.ts';
import { addSubmodules } from './submodules.ts';
import { begin, type Inheritance, restore } from './succession.ts';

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
export async function openRepository(
  context: Context,
  repository: RepositoryFolders,
  inheritance: Inheritance,
) {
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
  const ahead =
    furthest && !(base.commit && (await isAncestor(store, furthest, base.commit))) ? furthest : null;
  const found = { base: base.commit, resumed: ahead };
  const beginning = await begin(context, store, repository, found, writes ? inheritance : { share: false });
  const { start, resumed, given } = beginning;
  const commit = start && !whole ? await excerpt(store, start, folders) : start;
  const borrowed = whole ? base.commit : null;
  // To a share the base is what its lead gave it, so that a branch made from there undoes nothing.
  const baseShown = given ? commit : (borrowed ?? (resumed ? null : commit));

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
  const absent = folders.filter(
    (folder) => !beginning.work && !existsSync(path.join(clone.dir, folder.path)),
  );
  const own = mountsOf(clone.dir, repository).filter(
    ({ target }) => !submodules.mounts.some((mount) => within(mount.target, target)),
  );
  const mounts = nest([...own, ...clone.mounts, ...submodules.mounts]);
  const notes = [
    ...(base.note ? [base.note] : []),
    ...(resumed ? [`Work goes on from the commits that ${context.branch} already had.`] : []),
    ...beginning.notes,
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
    footing: given
      ? shown.slice(0, 1)
      : [...shown, ...beginning.footing, ...earlier.map((line) => line.replace('-', ''))],
    head: commit,
    tip: resumed,
    remote: base.landed,
    // A kept branch that this work does not build on is somebody's, and stays.
    local: kept === furthest && resumed === ahead ? kept : null,
    sent: [],
    safe: resumed,
    given,
  };
  const restored = await restore(context, branch, beginning.work);
  return { mounts, notes: [...notes, ...restored.notes], branch: restored.branch };
}
