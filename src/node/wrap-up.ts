// What a node does in a workspace before and after its engine.
import { LIMITS, MINUTE } from '../protocol/limits.ts';
import { oneLine } from '../rules/shorten.ts';
import type { Cell } from '../sandbox/sandbox.ts';
import type { Hold } from './hold.ts';
import type { JobFile, Unsent } from './job-file.ts';
import type { Landing, Workspace } from './workspaces/workspace.ts';

const SETUP_TIMEOUT = 30 * MINUTE;
const COMMIT_MILESTONES = 20;

export const branchOf = (task: string): string => `muster/${task}`;

/** A set-up that fails is no reason to stop: the session may well mend it. */
export async function runSetup(
  cell: Cell,
  command: string,
  signal: AbortSignal,
  note: (text: string) => void,
) {
  const child = cell.spawn({ command: '/bin/sh', args: ['-c', `exec 2>&1; ${command}`] });
  const kill = () => child.kill();
  const timer = setTimeout(kill, SETUP_TIMEOUT);
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();
  let tail = '';
  child.stdin.end();
  child.stderr.resume();
  child.stdout.setEncoding('utf8').on('data', (text: string) => (tail = (tail + text).slice(-600)));
  const { code } = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', kill);
  signal.throwIfAborted();
  if (code !== 0)
    note(
      `The project's set-up command ${code === null ? 'did not finish' : `ended with ${code}`}. ${tail.trim()}`,
    );
}

export interface WrapUp {
  file: JobFile;
  hold: Hold;
  workspace: Workspace | undefined;
  signal: AbortSignal;
  safe(text: string, most: number): string;
  note(text: string): void;
  milestone(text: string): void;
}

/** Takes the session's commits to where they belong, and makes the report of its result. */
export async function finishedReport(wrapUp: WrapUp): Promise<Unsent> {
  const { file, hold, workspace, signal } = wrapUp;
  const { state } = file;
  const report = {
    type: 'finished',
    result: state.result ?? '',
    changedFiles: [],
    diff: null,
    branch: null,
  } as const;
  if (!workspace) return { ...report, changedFiles: [] };

  await file.save();
  const work = await workspace.collect(
    oneLine(report.result.trim().split('\n')[0] ?? '', 72) || `Task ${state.task}`,
  );
  for (const text of work.notes ?? []) wrapUp.note(text);
  for (const subject of work.commits.slice(state.commits).slice(-COMMIT_MILESTONES))
    wrapUp.milestone(`Committed: ${subject}`);
  state.commits = work.commits.length;

  let landing: Landing | null = null;
  if (work.commits.length > 0) {
    await hold.permit(signal);
    landing = await workspace.land();
    state.landed = landing?.commit ?? null;
    if (landing?.note) wrapUp.note(landing.note);
  }
  const unlisted = work.changedFiles.length - LIMITS.changedFiles;
  if (unlisted > 0) wrapUp.note(`${unlisted} more changed files are not listed.`);
  return {
    ...report,
    changedFiles: work.changedFiles
      .slice(0, LIMITS.changedFiles)
      .map((each) => ({ ...each, path: wrapUp.safe(each.path, 500) })),
    diff: work.diff && wrapUp.safe(work.diff, Infinity),
    branch: landing && {
      name: landing.branch,
      commit: landing.commit,
      place: landing.place,
      location: landing.location,
    },
  };
}

/** Puts commits that are nowhere else on a branch of this computer, and removes the workspace. Gives what to say. */
export async function clearAway(
  workspace: Workspace,
  { state }: JobFile,
  agent: string,
): Promise<string | null> {
  try {
    let kept: Landing | null = null;
    if (state.ending !== 'finished') {
      await workspace.collect('Keep unfinished work');
      kept = await workspace.keep();
    }
    await workspace.remove();
    if (!kept || kept.commit === state.landed) return null;
    return `${agent} kept its commits on the branch ${kept.branch} in ${kept.location}.${kept.note ? ` ${kept.note}` : ''}`;
  } finally {
    workspace.release();
  }
}
