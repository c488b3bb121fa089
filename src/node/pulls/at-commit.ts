import { stowProse } from '../../bus/blobs.ts';
import { splitAddress } from '../../protocol/ids.ts';
import type { Pull } from '../../protocol/pull.ts';
import type { JobState } from '../job-file.ts';
import type { Work, Workshop } from '../work.ts';
import { type Workspace, WorkspaceError } from '../workspaces/workspace.ts';
import { listedFiles } from '../wrap-up.ts';

export type WorkAt = Work & { workspace: Workspace; commit: string };

/** Whatever a duty that was cut short has left. Its work is done again from the branch. */
export const discardLeftover = ({ workspaces }: Workshop, { part }: JobState): Promise<void> =>
  workspaces.discard(splitAddress(part).id);

/** Runs one duty in a slot, with a fresh session and a workspace at that commit of the pull request. */
export async function atCommit<Value>(
  work: Work,
  pull: Pull,
  commit: string,
  duty: (work: WorkAt) => Promise<Value>,
): Promise<Value> {
  const { shop, hold, file, state, signal } = work;
  const { folders } = state;
  if (!folders) throw new WorkspaceError('This project has no folders.');
  await shop.slots.take(hold.part, signal);
  try {
    Object.assign(state, { session: null, result: null });
    await Promise.all([file.save(), discardLeftover(shop, state)]);
    const task = splitAddress(hold.part).id;
    const workspace = await shop.workspaces.open({
      task,
      branch: pull.branch,
      agent: shop.agent(),
      folders,
      at: commit,
      signal,
    });
    return await duty({ ...work, workspace, commit }).finally(() => workspace.discard());
  } finally {
    shop.slots.free(hold.part);
  }
}

/** Puts the whole change on the card, and gives it. */
export async function reportChange({ workspace, reporter, hold, commit }: WorkAt) {
  const { diff, changedFiles } = await workspace.change();
  const masked = diff && reporter.safe(diff, Infinity);
  const stowed = masked ? await stowProse(hold.chunks, hold.part, masked) : null;
  reporter.add({ type: 'changed', commit, changedFiles: listedFiles(reporter, changedFiles), diff: stowed });
  return { diff: masked, changedFiles };
}
