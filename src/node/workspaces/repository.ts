import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fetchCommit } from '../../git/remote.ts';
import { type Git, records, run } from '../../git/run.ts';
import { commitOf, createStore, isAncestor, storeAt } from '../../git/store.ts';
import type { Mount } from '../../system/confined.ts';
import { type Base, freshBase } from './base.ts';
import type { Branch } from './branch.ts';
import { createClone } from './clone.ts';
import type { Context } from './context.ts';
import type { RepositoryFolders } from './folders.ts';
import { identityEnv } from './identity.ts';
import { makeFolder, nest } from './mounts.ts';
import { within } from './paths.ts';
import { digest, readSource, type Source } from './source.ts';
import { addSubmodules } from './submodules.ts';
import { begin, type Inheritance, restore } from './succession.ts';
import { excerpt, excerptedPaths } from './view.ts';
import { HeadMoved, WorkspaceError } from './workspace.ts';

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

/** Fetches the commit that the remote's branch has to be at. */
async function pushedWork({ branch }: Context, store: Git, { remote }: Source, base: Base, at: string) {
  if (!remote)
    throw new WorkspaceError(`This computer's checkout has no remote to fetch ${branch} from. Add it.`);
  if (base.failure) throw base.failure;
  if (!base.landed) throw new HeadMoved(`The branch ${branch} was deleted.`);
  if (base.landed !== at) throw new HeadMoved(`The branch ${branch} is no longer at ${at.slice(0, 8)}.`);
  await fetchCommit(store, remote, at);
  return { kept: null, furthest: at };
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
  const whole = !excerptedPaths(repository);
  const source = await readSource(context, repository);
  const base = await freshBase(context, repository, source);

  const store = storeAt(path.join(context.dir, digest(root)), context.env, context.signal);
  await createStore(store.dir, base.format, base.mirror.dir);
  if (base.commit) await writeFile(path.join(store.dir, 'HEAD'), `${base.commit}\n`);
  const at = writes ? inheritance.at : undefined;
  const { kept, furthest } = writes
    ? await (at ? pushedWork(context, store, source, base, at) : earlierWork(context, store, source, base))
    : { kept: null, furthest: null };
  const ahead =
    at ?? (furthest && !(base.commit && (await isAncestor(store, furthest, base.commit))) ? furthest : null);
  const found = { base: base.commit, resumed: ahead };
  const beginning = await begin(context, store, repository, found, writes ? inheritance : { share: false });
  const { start, resumed, given } = beginning;
  const commit = start && !whole ? await excerpt(store, start, folders) : start;
  const borrowed = whole ? base.commit : null;
  // To a share the base is what its lead gave it, so that a branch made from there undoes nothing.
  const baseShown = given ? commit : (borrowed ?? (resumed ? null : commit));

  const plan = {
    root,
    dir: path.join(context.dir, 'clones', digest(root)),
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
  const absent = folders.filter((folder) => !beginning.work && !existsSync(path.join(plan.dir, folder.path)));
  const own = mountsOf(plan.dir, repository).filter(
    ({ target }) => !submodules.mounts.some((mount) => within(mount.target, target)),
  );
  const mounts = nest([...own, ...clone.mounts, ...submodules.mounts]);
  const notes = [
    ...(base.note ? [base.note] : []),
    ...(resumed && !at ? [`Work goes on from the commits that ${context.branch} already had.`] : []),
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
    baseName: base.name,
    at,
    start,
    shown,
    footing: given
      ? shown.slice(0, 1)
      : [...shown, ...beginning.footing, ...earlier.map((line) => line.replace('-', ''))],
    head: commit,
    tip: at ? null : resumed,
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
