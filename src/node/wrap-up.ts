// Where a session's commits go once its engine has stopped.

import { branchOf, splitAddress } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { oneLine } from '../rules/shorten.ts';
import { bundleForOther } from './checkpoints.ts';
import { isDelivered, type JobState, type Unsent } from './job-file.ts';
import { openPull } from './pulls/open.ts';
import type { Reporter } from './reporter.ts';
import type { Work, Workshop } from './work.ts';
import type { Folders } from './workspaces/folders.ts';
import {
  type Work as Collected,
  type Landing,
  type Workspace,
  WorkspaceError,
} from './workspaces/workspace.ts';
import type { WorkspaceRequest } from './workspaces/workspaces.ts';

const COMMIT_MILESTONES = 20;

export function openWorkspace(
  shop: Workshop,
  { part, branch }: JobState,
  folders: Folders,
  more: Pick<WorkspaceRequest, 'signal' | 'checkpoint'> = {},
): Promise<Workspace> {
  const { kind, id } = splitAddress(part);
  const uncommitted = kind === 'share' ? 'commit' : 'restore';
  return shop.workspaces.open({
    task: id,
    branch: branch ?? branchOf(id),
    agent: shop.agent(),
    folders,
    uncommitted,
    ...more,
  });
}

export const plainResult = (result: string) =>
  ({
    type: 'finished',
    result,
    changedFiles: [],
    diff: null,
    branch: null,
    pull: null,
    bundle: null,
  }) satisfies Unsent;

export function listedFiles(reporter: Reporter, files: Collected['changedFiles']): Collected['changedFiles'] {
  const unlisted = files.length - LIMITS.changedFiles;
  if (unlisted > 0) reporter.note(`${unlisted} more changed files are not listed.`);
  return files
    .slice(0, LIMITS.changedFiles)
    .map((each) => ({ ...each, path: reporter.safe(each.path, 500) }));
}

/** Commits what the session left, and puts its new commits on the card. */
export async function collectWork({ state, reporter }: Work, workspace: Workspace): Promise<Collected> {
  const collected = await workspace.collect(
    oneLine(state.result?.trim().split('\n')[0] ?? '', 72) || `Task ${state.task}`,
  );
  const { commits, notes = [] } = collected;
  for (const note of notes) reporter.note(note);
  for (const each of commits.slice(state.commits).slice(-COMMIT_MILESTONES))
    reporter.milestone(`Committed: ${each}`);
  state.commits = commits.length;
  return collected;
}

async function publish(work: Work, workspace: Workspace, { tip, commits }: Collected) {
  const { hold, state, reporter, signal } = work;
  if (tip === null || commits.length === 0) return null;
  await hold.permit({ pushes: tip }, signal);
  const landing = await workspace.land({ replaces: hold.grant().permitted });
  if (!landing) return null;
  state.landed = landing.commit;
  if (landing.refused) throw new WorkspaceError(`${String(landing.note)} Or mend that, and retry this task.`);
  if (landing.note) reporter.note(landing.note);
  const { branch: name, commit, place, location } = landing;
  return {
    branch: { name, commit, place, location },
    pull: place === 'remote' ? await openPull(work, landing, commits) : null,
  };
}

/** A lead's commits become a pull request, and a share's go to its lead. Gives the report of the result. */
export async function deliver(work: Work): Promise<Unsent> {
  const { file, state, hold, reporter, workspace } = work;
  const report = plainResult(state.result ?? '');
  if (!workspace || state.proposal === 'discard') return report;

  await file.save();
  const collected = await collectWork(work, workspace);
  const changedFiles = listedFiles(reporter, collected.changedFiles);
  if (hold.grant().role === 'share') return { ...report, changedFiles, bundle: await bundleForOther(work) };
  const diff = collected.diff && reporter.safe(collected.diff, Infinity);
  return { ...report, changedFiles, diff, ...(await publish(work, workspace, collected)) };
}

/** Puts commits that are nowhere else on a branch of this computer, and removes the workspace. Gives what to say. */
export async function clearAway(shop: Workshop, state: JobState, folders: Folders): Promise<string | null> {
  const reported = isDelivered(state);
  if (reported && state.proposal === 'discard')
    return shop.workspaces.discard(splitAddress(state.part).id).then(() => null);
  const workspace = await openWorkspace(shop, state, folders);
  try {
    let kept: Landing | null = null;
    const isShare = splitAddress(state.part).id !== state.task;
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
