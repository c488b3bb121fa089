import { stowBytes } from '../bus/blobs.ts';
import { MINUTE } from '../protocol/limits.ts';
import type { Blob } from '../protocol/prose.ts';
import { coalesce } from '../system/coalesce.ts';
import { randomId } from '../system/ids.ts';
import type { Work } from './work.ts';
import { WorkspaceError } from './workspaces/workspace.ts';

/** Each bundle has an owner of its own, so that deleting one can never touch another. */
const shelve = ({ hold }: Work, bundle: Buffer): Promise<Blob> =>
  stowBytes(hold.chunks, `${hold.grant().shelf}.${randomId(12)}`, bundle);

/** All of the session's changes, for another agent of this task. Null if there are none. Throws if they cannot go. */
export async function bundleForOther(work: Work): Promise<Blob | null> {
  const taken = await work.workspace?.checkpoint(null);
  if (taken?.type === 'impossible')
    throw new WorkspaceError(`Its changes cannot be passed on. ${taken.reason}`);
  return taken?.type === 'taken' ? shelve(work, taken.bundle) : null;
}

/** Sends the session's changes to the hub at each milestone and once a minute. `take` never rejects. */
export function startCheckpoints(work: Work) {
  const { workspace, state, reporter, shop, hold } = work;
  let lastReason = '';

  async function send(): Promise<void> {
    if (!workspace || !shop.settings().checkpoints || hold.signal.aborted) return;
    const taken = await workspace.checkpoint(state.checkpoint);
    if (taken.type === 'impossible' && taken.reason !== lastReason) {
      reporter.note(`There is no checkpoint of the latest changes. ${(lastReason = taken.reason)}`);
    }
    if (taken.type !== 'taken') return;
    reporter.add({ type: 'checkpoint', bundle: await shelve(work, taken.bundle) });
    state.checkpoint = taken.mark;
  }

  let pending = Promise.resolve();
  const inTurn = coalesce(() =>
    send().catch((error: Error) => {
      if (!hold.signal.aborted) shop.log(state.task, `A checkpoint failed: ${error.message}`);
    }),
  );
  const take = () => (pending = inTurn());
  const timer = setInterval(() => void take(), MINUTE);
  reporter.onMilestone = () => void take();

  return {
    take,
    /** Settles when none is under way, so that none is reported after the work's end. */
    stop(): Promise<void> {
      clearInterval(timer);
      reporter.onMilestone = () => {};
      return pending;
    },
  };
}
