import { type Git, run } from '../../git/run.ts';
import { forkOf, isAncestor, treeOf } from '../../git/store.ts';
import type { Branch } from './branch.ts';
import type { Context } from './context.ts';
import { agentTrailer } from './identity.ts';
import { WorkspaceError } from './workspace.ts';

// What holds for commits that go to a branch which others already work with.

/** `tip` if it builds on what is pushed. After an amend or a rebase, one commit on top of that with its files. */
export async function onTopOfPushed(
  context: Context,
  store: Git,
  branch: Branch,
  tip: string,
): Promise<string> {
  const pushed = branch.remote;
  if (!pushed || (await isAncestor(store, pushed, tip))) return tip;
  const fork = await forkOf(store, tip, branch.base ? [branch.base] : []);
  const newerBase = fork && !(await isAncestor(store, fork, pushed)) ? ['-p', fork] : [];
  const tree = await treeOf(store, tip);
  if (newerBase.length === 0 && tree === (await treeOf(store, pushed))) return pushed;
  const subject = await run(store, ['log', '-1', '--format=%s', tip, '--']);
  return run(
    { ...store, env: { ...store.env, ...branch.env } },
    ['commit-tree', '-p', pushed, ...newerBase, tree],
    {
      input: `Revise "${subject}"\n\n${agentTrailer(context.agent)}\n`,
    },
  );
}

export const unresolved = ({ baseName }: Branch, files: readonly string[]): WorkspaceError =>
  new WorkspaceError(
    `The conflicts with ${baseName} in ${files.slice(0, 10).join(', ')} are not resolved, so nothing is pushed. ` +
      'Have them resolved and committed, then retry.',
  );

async function markersIn(store: Git, commit: string | null, files: readonly string[]) {
  const grep = ['--literal-pathspecs', 'grep', '--count', '-z', '-E', '^(<{7,}|>{7,}) '];
  const counts = commit ? await run(store, [...grep, commit, '--', ...files], { accept: [1] }) : '';
  const rows = [...counts.matchAll(/[\da-f]+:([^\0]*)\0(\d+)/g)];
  return new Map(rows.map(([, file, count]) => [file, Number(count)]));
}

/** Throws `WorkspaceError` if a file that was in conflict has more markers than its two sides had. */
export async function refuseMarkers(store: Git, branch: Branch, tip: string): Promise<void> {
  const { merge, start } = branch;
  if (!merge?.conflicts.length) return;
  const [now, ours, theirs] = await Promise.all(
    [tip, start, merge.parent].map((commit) => markersIn(store, commit, merge.conflicts)),
  );
  const left = merge.conflicts.filter(
    (file) => (now?.get(file) ?? 0) > (ours?.get(file) ?? 0) + (theirs?.get(file) ?? 0),
  );
  if (left.length > 0) throw unresolved(branch, left);
}
