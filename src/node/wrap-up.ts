// Where a session's commits go once its engine has stopped.
import { splitAddress } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { oneLine } from '../rules/shorten.ts';
import { bundleForOther } from './checkpoints.ts';
import type { JobState, Unsent } from './job-file.ts';
import type { Work, Workshop } from './work.ts';
import type { Folders } from './workspaces/folders.ts';
import type { Landing, Workspace } from './workspaces/workspace.ts';
import type { WorkspaceRequest } from './workspaces/workspaces.ts';

const COMMIT_MILESTONES = 20;

export function openWorkspace(
  shop: Workshop,
  part: string,
  folders: Folders,
  more: Pick<WorkspaceRequest, 'signal' | 'checkpoint'> = {},
): Promise<Workspace> {
  const { kind, id } = splitAddress(part);
  const uncommitted = kind === 'share' ? 'commit' : 'restore';
  return shop.workspaces.open({
    task: id,
    branch: `muster/${id}`,
    agent: shop.agent(),
    folders,
    uncommitted,
    ...more,
  });
}

async function land({ hold, state, reporter, signal }: Work, workspace: Workspace) {
  await hold.permit(signal);
  const landing = await workspace.land();
  state.landed = landing?.commit ?? null;
  if (landing?.note) reporter.note(landing.note);
  return (
    landing && {
      name: landing.branch,
      commit: landing.commit,
      place: landing.place,
      location: landing.location,
    }
  );
}

/** A lead's commits are pushed, and a share's go to its lead. Gives the report of the result. */
export async function deliver(work: Work): Promise<Unsent> {
  const { file, state, hold, reporter, workspace } = work;
  const result = state.result ?? '';
  const report = {
    type: 'finished' as const,
    result,
    changedFiles: [],
    diff: null,
    branch: null,
    bundle: null,
  };
  if (!workspace) return report;

  await file.save();
  const subject = oneLine(result.trim().split('\n')[0] ?? '', 72) || `Task ${state.task}`;
  const { commits, changedFiles, diff, notes = [] } = await workspace.collect(subject);
  for (const note of notes) reporter.note(note);
  for (const each of commits.slice(state.commits).slice(-COMMIT_MILESTONES))
    reporter.milestone(`Committed: ${each}`);
  state.commits = commits.length;
  const unlisted = changedFiles.length - LIMITS.changedFiles;
  if (unlisted > 0) reporter.note(`${unlisted} more changed files are not listed.`);

  const leads = hold.grant().role === 'lead';
  return {
    ...report,
    changedFiles: changedFiles
      .slice(0, LIMITS.changedFiles)
      .map((each) => ({ ...each, path: reporter.safe(each.path, 500) })),
    diff: leads && diff ? reporter.safe(diff, Infinity) : null,
    branch: leads && commits.length > 0 ? await land(work, workspace) : null,
    bundle: leads ? null : await bundleForOther(work),
  };
}

/** Puts commits that are nowhere else on a branch of this computer, and removes the workspace. Gives what to say. */
export async function clearAway(shop: Workshop, state: JobState, folders: Folders): Promise<string | null> {
  const workspace = await openWorkspace(shop, state.part, folders);
  try {
    let kept: Landing | null = null;
    const isShare = splitAddress(state.part).id !== state.task;
    const reported = state.ending === 'finished' && state.outbox.reports.length === 0;
    if (isShare && reported) await workspace.markSent();
    else if (!reported) {
      // Commits that hold a secret make this throw, and are kept all the same.
      await workspace.collect('Keep unfinished work').catch(() => null);
      kept = await workspace.keep();
    }
    await workspace.remove();
    if (!kept || kept.commit === state.landed) return null;
    return `${shop.agent()} kept its commits on the branch ${kept.branch} in ${kept.location}.${kept.note ? ` ${kept.note}` : ''}`;
  } finally {
    workspace.release();
  }
}
