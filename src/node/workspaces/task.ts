import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { GitError } from '../../git/run.ts';
import { type Mount, seenAt } from '../../system/confined.ts';
import { readJson, writeOwnJson } from '../../system/json-file.ts';
import { absorb, keepAsides } from './absorb.ts';
import type { Branch } from './branch.ts';
import { createCheckpoints } from './checkpoint.ts';
import { changesUpTo, collect, describe, hasUncollected, noWork, unlock } from './collect.ts';
import type { Context } from './context.ts';
import { discard } from './disk.ts';
import type { Folders } from './folders.ts';
import { enter, leave, refuseInPlace, sweep } from './in-place.ts';
import { land } from './land.ts';
import { isMerging, mergeBase } from './merge-base.ts';
import { nest } from './mounts.ts';
import { openRepository } from './repository.ts';
import type { Inheritance } from './succession.ts';
import { type Landing, type Workspace, WorkspaceError } from './workspace.ts';

/** Written once the workspace is complete: a task's folder without it was never given to a session. */
interface State {
  mounts: Mount[];
  notes: string[];
  branch: Branch | null;
}

const stateFile = ({ dir }: Context) => path.join(dir, 'workspace.json');
const load = (context: Context) => readJson(stateFile(context)) as State | undefined;
const erase = ({ dir, home }: Context) => discard(dir, path.join(home, 'trash'));

async function create(context: Context, folders: Folders, inheritance: Inheritance): Promise<State> {
  await erase(context);
  await mkdir(context.dir, { recursive: true });
  const state: State = { mounts: [], notes: [...folders.notes], branch: null };
  try {
    for (const repository of folders.repositories) {
      await context.checkGit();
      const { mounts, notes, branch } = await openRepository(context, repository, inheritance);
      state.mounts.push(...mounts);
      state.notes.push(...notes);
      state.branch ??= branch;
    }
  } catch (error) {
    await erase(context);
    throw error;
  }
  await writeOwnJson(stateFile(context), state);
  return state;
}

/** Runs the steps of one task in turn, and words git's failures for its card. */
function step<T>(context: Context, doing: string, job: () => Promise<T>): Promise<T> {
  return context.queue(context.dir, job).catch((cause: unknown) => {
    if (!(cause instanceof GitError)) throw cause;
    throw new WorkspaceError(`Could not ${doing}: ${cause.message}. Mend that, then retry.`, { cause });
  });
}

/** Opens a task's workspace, new or as it was left. `signal` ends the opening alone. */
export async function openTask(
  context: Context,
  folders: Folders,
  { signal, ...inheritance }: Inheritance & { signal?: AbortSignal },
  onRelease: () => void,
): Promise<Workspace> {
  const opened = await step(context, 'set up the workspace', async () => {
    signal?.throwIfAborted();
    if (context.sandbox.cannotMount) refuseInPlace(folders.plain);
    const existing = load(context);
    if (inheritance.at && existing?.branch && existing.branch.at !== inheritance.at)
      throw new Error(`The workspace in ${context.dir} was opened at another commit.`);
    if (existing?.branch) await unlock({ ...context, signal }, existing.branch);
    const state = existing ?? (await create({ ...context, signal }, folders, inheritance));
    return { ...state, mounts: nest([...state.mounts, ...(await enter(context.dir, folders.plain))]) };
  });

  const current = () => load(context)?.branch ?? null;
  async function update(branch: Branch, change: Partial<Branch>): Promise<Branch> {
    const changed = { ...branch, ...change };
    await writeOwnJson(stateFile(context), { ...load(context), branch: changed });
    return changed;
  }

  async function gather(before: Branch, message: string) {
    const { head, tip, notes } = await collect(context, before, message);
    const sent = [...before.sent, ...(tip ? [tip] : [])];
    return { branch: head === before.head ? before : await update(before, { head, tip, sent }), notes };
  }

  /** Commits the session's work so that other work can come in. The next collection tells what was found. */
  async function makeRoom(before: Branch): Promise<Branch> {
    const { branch, notes } = await gather(before, '');
    return update(branch, { untold: [...(before.untold ?? []), ...notes] });
  }

  const checkpoint = createCheckpoints(context);

  const put = (wanted: Landing['place'], replaces: readonly string[] = []) =>
    step(context, 'deliver the branch', async () => {
      const branch = current();
      if (!branch?.tip) return null;
      const landing = await land(
        context,
        { ...branch, sent: [...branch.sent, ...replaces] },
        branch.tip,
        wanted,
      );
      const moved = landing.branch === context.branch ? { [landing.place]: landing.commit } : {};
      await update(branch, { ...moved, safe: landing.commit });
      return landing;
    });

  let released = false;
  function release(): void {
    if (released) return;
    released = true;
    try {
      leave(context.dir);
    } finally {
      onRelease();
    }
  }

  return {
    mounts: opened.mounts,
    cwd: seenAt(context.sandbox, opened.mounts, folders.cwd),
    env: opened.branch?.env ?? {},
    notes: opened.notes,
    collect: (message) =>
      step(context, "commit the session's changes", async () => {
        const swept = sweep(context.dir);
        const before = current();
        if (!before) return { ...noWork(), notes: swept };
        const { branch, notes } = await gather(before, message);
        const unmerged = await keepAsides(context, branch);
        const work = await describe(context, branch);
        const { untold = [] } = branch;
        if (untold.length > 0) await update(branch, { untold: [] });
        return { ...work, notes: [...new Set([...swept, ...untold, ...notes, ...unmerged])] };
      }),
    checkpoint: (since) =>
      context.queue(context.dir, async () => {
        const branch = current();
        return branch ? checkpoint(branch, since) : { type: 'unchanged' };
      }),
    absorb: (bundle, name) =>
      step(context, `bring in the work of ${name}`, async () => {
        const before = current();
        if (!before)
          throw new WorkspaceError(
            `The work of ${name} has no repository to go into on this computer. Check its folders.`,
          );
        const branch = await makeRoom(before);
        const { change, ...outcome } = await absorb(context, branch, bundle, name);
        await update(branch, change);
        return outcome;
      }),
    change: () =>
      step(context, 'read the change', async () => {
        const branch = current();
        const tip = branch?.tip ?? branch?.at;
        const { diff, changedFiles } = branch && tip ? await changesUpTo(context, branch, tip) : noWork();
        return { diff, changedFiles };
      }),
    mergeBase: () =>
      step(context, 'merge the base', async () => {
        const before = current();
        if (!before || (await isMerging(context, before)))
          return { conflicts: before?.merge?.conflicts ?? [], outside: [] };
        const branch = await makeRoom(before);
        return mergeBase(context, branch, (change) => update(branch, change));
      }),
    markSent: () =>
      context.queue(context.dir, async () => {
        const branch = current();
        if (branch) await update(branch, { safe: branch.tip });
      }),
    land: (options) => put('remote', options?.replaces),
    keep: () => put('local'),
    release,
    discard: () =>
      context.queue(context.dir, async () => {
        release();
        await erase(context);
      }),
    remove: () =>
      step(context, 'remove the workspace', async () => {
        release();
        const branch = current();
        if (
          branch &&
          ((branch.tip && branch.tip !== branch.safe) || (await hasUncollected(context, branch)))
        ) {
          throw new WorkspaceError('The workspace stays, since it has commits that are nowhere else yet.');
        }
        if (branch) await keepAsides(context, branch);
        await erase(context);
      }),
  };
}
