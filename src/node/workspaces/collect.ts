import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { receiveBundle } from '../../git/bundle.ts';
import { beyond, changesOf } from '../../git/changes.ts';
import { largeFile, largeFilesOf } from '../../git/lfs.ts';
import { type Git, records } from '../../git/run.ts';
import { isAncestor, storeAt } from '../../git/store.ts';
import type { Branch } from './branch.ts';
import { confined, type Shell } from './confined.ts';
import type { Context } from './context.ts';
import { agentTrailer } from './identity.ts';
import { keepLargeFile } from './large-files.ts';
import { onTopOfPushed, refuseMarkers, unresolved } from './pushed.ts';
import { saveTo } from './save.ts';
import { BUNDLE, COMMIT, READ, UNCOLLECTED, UNLOCK, UNTOUCHED } from './scripts.ts';
import { holdsSecret, knownSecrets } from './secrets.ts';
import { excerptedPaths, toReal } from './view.ts';
import { type Work, WorkspaceError } from './workspace.ts';

const MAX_DIFF_BYTES = 5 * 2 ** 20;

const ODDITIES = {
  unfinished:
    'The session left a merge or rebase half done. Its files were committed as they stood: look for conflict markers.',
  diverged: "The session ended on another branch than the task's, and that one was taken.",
};

export const noWork = (): Work => ({ commits: [], tip: null, changedFiles: [], diff: null });

export const storeOf = ({ env, signal }: Context, branch: Branch): Git => storeAt(branch.store, env, signal);

export function inClone<T>(context: Context, branch: Branch, work: (shell: Shell) => Promise<T>): Promise<T> {
  const env = { ...branch.env, BRANCH: context.branch, SHOWN: branch.shown.join(' ') };
  return confined(context, { root: branch.repository.root, mounts: branch.mounts, env }, work);
}

/** The large files of the task's commits. */
const largeFilesIn = async (store: Git, { lfs, base }: Branch, tip: string) =>
  lfs ? largeFilesOf(store, beyond(base, tip)) : [];

/** What would leave this computer with the branch. */
export async function outgoing(store: Git, branch: Branch, tip: string) {
  const ids = await largeFilesIn(store, branch, tip);
  return { base: branch.base, tip, largeFiles: ids.filter((id) => existsSync(largeFile(store.dir, id))) };
}

async function takeCommits(context: Context, branch: Branch, shell: Shell, head: string) {
  const store = storeOf(context, branch);
  const file = path.join(context.dir, 'incoming');
  try {
    const bundled = await shell(BUNDLE, {}, saveTo(file));
    if (bundled) await receiveBundle(store, file);
    const real = await toReal(context, store, branch, head);
    const tip = real && branch.at ? await onTopOfPushed(context, store, branch, real) : real;
    if (!tip || tip === branch.base || tip === branch.at) return null;
    if (!bundled && branch.base && (await isAncestor(store, tip, branch.base))) return null;

    // A pointer whose content is not in the clone was copied from elsewhere, and stays a pointer.
    for (const id of await largeFilesIn(store, branch, tip)) {
      await keepLargeFile(store, id, (to) => shell(READ, { FILE: largeFile('.git', id) }, saveTo(to)));
    }
    return tip;
  } finally {
    await rm(file, { force: true });
  }
}

/** Commits what is left in the clone, and brings its commits into the task's store. */
export function collect(context: Context, branch: Branch, message: string) {
  const subject = message.replaceAll('\0', '').trim().slice(0, 10_000) || 'Commit the remaining changes';
  return inClone(context, branch, async (shell) => {
    // A binary or deleted file has no markers to show that nobody chose a side.
    const untouched = branch.merge && (await shell(UNTOUCHED, { FILES: branch.merge.filesShown }));
    if (untouched) throw unresolved(branch, records(untouched, '\0'));
    const report = await shell(COMMIT, { MESSAGE: `${subject}\n\n${agentTrailer(context.agent)}` });
    const head = /^head ([\da-f]{40}|[\da-f]{64})$/m.exec(report)?.[1] ?? null;
    const notes = Object.entries(ODDITIES).flatMap(([word, note]) => (report.includes(word) ? [note] : []));
    if (!head || head === branch.head) return { head: branch.head, tip: branch.tip, notes };
    return { head, tip: await takeCommits(context, branch, shell, head), notes };
  });
}

/** What the branch changes up to `tip`, as far as the session's folders show it. */
export async function changesUpTo(context: Context, branch: Branch, tip: string) {
  const limits = { since: branch.at, paths: excerptedPaths(branch.repository) ?? [] };
  const work = await changesOf(
    storeOf(context, branch),
    branch.given ?? branch.base,
    tip,
    MAX_DIFF_BYTES,
    limits,
  );
  // A diff also shows lines of the base, where a secret may have been before.
  return knownSecrets(context.secrets()).some((text) => work.diff?.includes(text))
    ? { ...work, diff: null }
    : work;
}

/** What the collected commits change. Throws `WorkspaceError` if one holds a secret or conflict markers. */
export async function describe(context: Context, branch: Branch): Promise<Work> {
  if (!branch.tip) return noWork();
  const store = storeOf(context, branch);
  await refuseMarkers(store, branch, branch.tip);
  const [work, secret] = await Promise.all([
    changesUpTo(context, branch, branch.tip),
    outgoing(store, branch, branch.tip).then((commits) => holdsSecret(store, commits, context.secrets())),
  ]);
  if (secret) {
    throw new WorkspaceError(
      "A commit of this task holds one of this computer's keys or tokens, so it stays on this computer. " +
        'Have it taken out of every commit, then retry.',
    );
  }
  return { ...work, tip: branch.tip };
}

export const unlock = (context: Context, branch: Branch): Promise<string> =>
  inClone(context, branch, (shell) => shell(UNLOCK));

export const hasUncollected = (context: Context, branch: Branch): Promise<boolean> =>
  inClone(
    context,
    branch,
    async (shell) => (await shell(UNCOLLECTED, { COLLECTED: branch.head ?? '' })) !== '',
  );
