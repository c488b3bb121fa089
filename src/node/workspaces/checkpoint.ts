import { mkdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { bundleOf, receiveBundle } from '../../git/bundle.ts';
import { beyond } from '../../git/changes.ts';
import { copyLargeFiles, largeFile, largeFilesOf } from '../../git/lfs.ts';
import { type Git, GitError, gitFailure, run } from '../../git/run.ts';
import { commitOf, createStore, storeAt, treeOf } from '../../git/store.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Branch } from './branch.ts';
import { inClone, storeOf } from './collect.ts';
import type { Shell } from './confined.ts';
import type { Context } from './context.ts';
import { discard } from './disk.ts';
import { agentTrailer } from './identity.ts';
import { keepLargeFile, packLargeFiles } from './large-files.ts';
import { saveTo } from './save.ts';
import { holdsSecret } from './secrets.ts';
import { READ_LARGE_FILE, SNAPSHOT, SNAPSHOT_BUNDLE } from './snapshot-scripts.ts';
import { digest } from './source.ts';
import { originOf, toReal } from './view.ts';
import { type Checkpoint, WorkspaceError } from './workspace.ts';

// A checkpoint is a bundle of real commits.

/** The files as they stood, in a commit on the last that the session made. */
export const SNAPSHOT_REF = 'refs/muster/snapshot';
/** Only in a share's: what it started from. */
export const GIVEN_REF = 'refs/muster/given';
/** The content of the Git LFS files that are not pushed, if there are any. */
export const LARGE_FILES_REF = 'refs/muster/large-files';
/** A trailer of the snapshot that names one of the `STATES`. */
export const STATE_TRAILER = 'Muster-State';

export const STATES = {
  unfinished: 'The checkpoint was taken in the middle of a merge: look for conflict markers.',
  rebasing: 'The checkpoint was taken in the middle of a rebase, so the commits are as they were before it.',
};

const SCRATCH = '/muster/scratch';
const TIMEOUT_MS = 120_000;
const ATTEMPTS = 3;
/** New files may shrink to fit, but hardly by more than this. */
const MAX_NEW_BYTES = 4 * LIMITS.blobBytes;

const LIMIT = {
  bytes: LIMITS.blobBytes,
  refusal: `The changes are larger than ${LIMITS.blobBytes / 2 ** 20} MiB, so they stay on this computer. Have large files removed or ignored.`,
};
const DIVIDED =
  "The session has changed the same files on the task's branch and away from it, so its changes stay on this computer until it is back there.";
const SECRET =
  "The changes hold one of this computer's keys or tokens, so they stay on this computer. Have it taken out of every file and commit.";

async function look(shell: Shell) {
  const report = await shell(SNAPSHOT, { SCRATCH, MAX_KIB: String(MAX_NEW_BYTES / 1024) });
  const says = (word: string) => report.split('\n').includes(word);
  const id = (word: string) =>
    new RegExp(`^${word} ([\\da-f]{40}|[\\da-f]{64})$`, 'm').exec(report)?.[1] ?? '';
  if (says('large')) throw new WorkspaceError(LIMIT.refusal);
  if (says('divided')) throw new WorkspaceError(DIVIDED);
  if (says('moved') || !id('tree')) throw new GitError('the repository kept changing');
  return {
    WORK: id('work'),
    TREE: id('tree'),
    MERGING: id('merging'),
    STATE: Object.keys(STATES).find(says) ?? '',
  };
}

type Seen = Awaited<ReturnType<typeof look>>;

/** A file may vanish while it is read. */
async function lookPatiently(shell: Shell): Promise<Seen> {
  for (let attempt = 1; attempt < ATTEMPTS; attempt++) {
    const seen = await look(shell).catch(gitFailure);
    if (!(seen instanceof GitError)) return seen;
  }
  return look(shell);
}

const asOwner = (store: Git, { env }: Branch): Git => ({ ...store, env: { ...store.env, ...env } });

/** The real commit of the files that were seen. */
async function receive(context: Context, branch: Branch, store: Git, file: string, state: string) {
  const named = (await receiveBundle(store, file)).get('HEAD');
  if (!named) throw new GitError('the session gave no commit');
  const work = await commitOf(store, `${named}^`);
  const parent = work ? await toReal(context, store, branch, work) : branch.start;
  const tree = await treeOf(store, await toReal(context, store, branch, named));
  const trailers = [agentTrailer(context.agent), ...(state ? [`${STATE_TRAILER}: ${state}`] : [])];
  return run(asOwner(store, branch), ['commit-tree', ...(parent ? ['-p', parent] : []), tree], {
    input: `Commit the remaining changes\n\n${trailers.join('\n')}\n`,
  });
}

/** Brings large files into the store, and gives those that it got. Any other was only ever a pointer here. */
async function gather(branch: Branch, store: Git, shell: Shell, ids: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  let size = 0;
  for (const id of ids) {
    const read = (file: string) =>
      shell(READ_LARGE_FILE, { SCRATCH, FILE: largeFile('.', id) }, saveTo(file, LIMIT));
    await copyLargeFiles([id], [branch.store], store.dir);
    if (!(await keepLargeFile(store, id, read))) continue;
    found.push(id);
    size += (await stat(largeFile(store.dir, id))).size;
    if (size > LIMIT.bytes) throw new WorkspaceError(LIMIT.refusal);
  }
  return found;
}

/** Works in a store of its own, so that the task's does not grow with each checkpoint. */
async function pack(
  context: Context,
  branch: Branch,
  shell: Shell,
  seen: Seen,
  dir: string,
): Promise<Buffer> {
  const store = storeAt(dir, context.env, context.signal);
  const file = path.join(dir, 'bundle');
  await createStore(dir, seen.TREE.length === 64 ? 'sha256' : 'sha1', branch.store);
  await shell(SNAPSHOT_BUNDLE, { ...seen, SCRATCH }, saveTo(file, LIMIT));
  const tip = await receive(context, branch, store, file, seen.STATE);

  const { base, given, remote } = branch;
  const unpushed = [...beyond(base, tip), ...(remote ? [`^${remote}`] : [])];
  const largeFiles = branch.lfs
    ? await gather(branch, store, shell, await largeFilesOf(store, unpushed))
    : [];
  if (await holdsSecret(store, { base, tip, largeFiles }, context.secrets()))
    throw new WorkspaceError(SECRET);
  const refs = new Map([[SNAPSHOT_REF, tip]]);
  if (given) refs.set(GIVEN_REF, given);
  if (largeFiles.length > 0)
    refs.set(LARGE_FILES_REF, await packLargeFiles(asOwner(store, branch), largeFiles));
  await saveTo(file, LIMIT)(bundleOf(store, refs, base));
  return readFile(file);
}

/** Whether the clone is as it began, at the base. */
async function untouched(context: Context, branch: Branch, seen: Seen): Promise<boolean> {
  const origin = originOf(branch);
  if (branch.start !== branch.base || seen.WORK !== (origin ?? '')) return false;
  return seen.TREE === (await treeOf(storeOf(context, branch), origin));
}

/** Gives the way to take checkpoints of one workspace, one at a time. */
export function createCheckpoints(task: Context) {
  const scratch = path.join(task.dir, 'scratch');
  const outgoing = path.join(task.dir, 'outgoing');
  const trash = path.join(task.home, 'trash');
  /** Saves packing the same changes every minute, only to refuse them again. */
  let refused: { key: string; error: WorkspaceError } | undefined;

  async function take(
    context: Context,
    branch: Branch,
    shell: Shell,
    since: string | null,
  ): Promise<Checkpoint> {
    const seen = await lookPatiently(shell);
    const mark = digest(seen);
    if (since === null ? await untouched(context, branch, seen) : since === mark)
      return { type: 'unchanged' };
    const key = digest(mark, branch.remote);
    if (refused?.key === key) throw refused.error;
    try {
      await discard(outgoing, trash);
      return { type: 'taken', bundle: await pack(context, branch, shell, seen, outgoing), mark };
    } catch (error) {
      if (error instanceof WorkspaceError) refused = { key, error };
      throw error;
    } finally {
      await discard(outgoing, trash);
    }
  }

  return async (branch: Branch, since: string | null): Promise<Checkpoint> => {
    const context = { ...task, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const mounts = [
      ...branch.mounts.map((mount) => ({ ...mount, writable: false })),
      { source: scratch, target: SCRATCH, writable: true },
    ];
    try {
      await mkdir(scratch, { recursive: true });
      return await inClone(context, { ...branch, mounts }, (shell) => take(context, branch, shell, since));
    } catch (error) {
      if (error instanceof WorkspaceError) return { type: 'impossible', reason: error.message };
      // A full disk, or a sandbox that does not start, must not end a session that is doing well.
      const cause = context.signal.aborted
        ? `it took more than ${TIMEOUT_MS / 1000} s`
        : (error as Error).message;
      return {
        type: 'impossible',
        reason: `The changes could not be copied (${cause}), so they stay on this computer.`,
      };
    }
  };
}
