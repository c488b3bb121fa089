import path from 'node:path';
import { SUBMODULE } from '../../git/objects.ts';
import { isAncestor } from '../../git/store.ts';
import { type TrialMerge, tryMerge } from '../../git/trial-merge.ts';
import type { Mount } from '../../system/confined.ts';
import { freshBase } from './base.ts';
import type { Branch } from './branch.ts';
import { inClone, storeOf, unlock } from './collect.ts';
import type { Context } from './context.ts';
import { discard } from './disk.ts';
import { agentTrailer } from './identity.ts';
import { deliver } from './incoming.ts';
import { nest } from './mounts.ts';
import { within } from './paths.ts';
import { MERGE, MERGING } from './scripts.ts';
import { readSource } from './source.ts';
import { excerpt, excerptedPaths } from './view.ts';
import { WorkspaceError } from './workspace.ts';

// The node merges the real commits, since a clone may show only a part of them. The clone gets the outcome.

/** Whether the clone has the merge that was begun in it. A crash or the session may have undone it. */
export async function isMerging(context: Context, branch: Branch): Promise<boolean> {
  const THEIRS = branch.merge?.standIn;
  return Boolean(THEIRS && (await inClone(context, branch, (shell) => shell(MERGING, { THEIRS }))));
}

function sortConflicts({ repository }: Branch, unmerged: TrialMerge['unmerged']) {
  const submodules = new Set(unmerged.filter(({ mode }) => mode === SUBMODULE).map((entry) => entry.path));
  const mendable = (file: string) =>
    !submodules.has(file) && repository.folders.findLast((folder) => within(folder.path, file))?.writable;
  const files = [...new Set(unmerged.map((entry) => entry.path))];
  return { conflicts: files.filter(mendable), outside: files.filter((file) => !mendable(file)) };
}

/** The base changes read-only folders too. Each stays a mount, so that nothing can put a link in its place. */
function allWritable({ mounts, repository }: Branch): Mount[] {
  const clone = mounts.find(({ target }) => target === repository.root)?.source;
  return nest(
    mounts.map((mount) => (clone && within(clone, mount.source) ? { ...mount, writable: true } : mount)),
  );
}

/** What `git update-index --index-info` needs to put these paths into conflict. */
function indexInfo(unmerged: TrialMerge['unmerged']): string {
  const removals = unmerged.map((entry) => `0 ${'0'.repeat(entry.id.length)}\t${entry.path}\0`);
  const stages = unmerged.map((entry) => `${entry.mode} ${entry.id} ${entry.stage}\t${entry.path}\0`);
  return [...removals, ...stages].join('');
}

/** Merges the fresh base into a clone whose own work is all collected. */
export async function mergeBase(
  context: Context,
  branch: Branch,
  save: (change: Partial<Branch>) => Promise<Branch>,
): Promise<{ conflicts: string[]; outside: string[] }> {
  const { repository } = branch;
  const store = storeOf(context, branch);
  const base = await freshBase(context, repository, await readSource(context, repository));
  if (base.note) {
    const why = base.failure?.message ?? 'the remote did not give it';
    throw new WorkspaceError(`Could not fetch ${base.name} to merge it: ${why}. Mend that, then retry.`);
  }
  const ours = branch.tip ?? branch.start;
  const parent = base.commit;
  if (!ours || !parent || (await isAncestor(store, parent, ours))) return { conflicts: [], outside: [] };

  const scratch = path.join(context.dir, 'merging');
  const clear = () => discard(scratch, path.join(context.home, 'trash'));
  await clear();
  const { commit: files, unmerged } = await tryMerge(store, scratch, ours, parent).finally(clear);
  const { conflicts, outside } = sortConflicts(branch, unmerged);
  if (outside.length > 0) return { conflicts, outside };

  const partial = excerptedPaths(repository);
  const show = async (commit: string, subject: string) =>
    partial ? excerpt(store, commit, repository.folders, subject) : commit;
  const standIn = await show(parent, `The project's folders on ${base.name}`);
  const filesShown = await show(files, 'Merge');
  const saved = await save({
    base: parent,
    shown: [...branch.shown, standIn],
    footing: [...branch.footing, parent],
    merge: { parent, standIn, files, filesShown, conflicts },
  });
  const shown = partial ? saved.shown.slice(0, 1) : saved.shown;
  const opened = { ...saved, shown, mounts: allWritable(branch) };
  const MESSAGE = `Merge ${base.name} into ${context.branch}\n\n${agentTrailer(context.agent)}`;
  await deliver(
    context,
    opened,
    filesShown,
    MERGE,
    { BASE: base.name, THEIRS: standIn, FILES: filesShown, MESSAGE },
    { objects: [standIn, ...unmerged.map(({ id }) => id)], files: { unmerged: indexInfo(unmerged) } },
  ).catch(async (error: unknown) => {
    await unlock(context, opened);
    throw error;
  });
  return { conflicts, outside };
}
