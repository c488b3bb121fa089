import { fetchBytes } from '../bus/blobs.ts';
import { startCheckpoints } from './checkpoints.ts';
import type { Hold } from './hold.ts';
import type { JobFile } from './job-file.ts';
import { createReporter } from './reporter.ts';
import { type GaveUp, runSession } from './session.ts';
import { Withdrawn, type Work, type Workshop } from './work.ts';
import { WorkspaceError } from './workspaces/workspace.ts';
import { deliver, openWorkspace } from './wrap-up.ts';

async function prepare(work: Work): Promise<void> {
  const { shop, hold, file, state, reporter, signal } = work;
  signal.throwIfAborted();
  if (!state.folders) return;
  // Saved first, so that no workspace can exist which a restart would not know of.
  await file.save();
  const { checkpoint } = hold.grant();
  const from = checkpoint ? () => fetchBytes(hold.chunks, checkpoint) : undefined;
  work.workspace = await openWorkspace(shop, hold.part, state.folders, { signal, checkpoint: from });
  for (const note of work.workspace.notes) reporter.note(note);
}

/** One turn of the engine. What it leaves unfinished is in a checkpoint before this settles. */
async function takeTurn(work: Work): Promise<GaveUp | null> {
  const { shop, hold, state, signal } = work;
  await shop.slots.take(hold.part, signal);
  state.ending = null;
  const checkpoints = startCheckpoints(work);
  let finished = false;
  try {
    const gaveUp = await runSession(work);
    finished = gaveUp === null && !awaitsShares(hold);
    return gaveUp;
  } finally {
    await checkpoints.stop();
    if (!finished) await checkpoints.take();
  }
}

const awaitsShares = (hold: Hold) => hold.grant().shares.some(({ handedBack }) => !handedBack);

/** Goes on until the signal aborts, or the work has to be given up. */
async function carryOut(work: Work): Promise<GaveUp> {
  const { shop, hold, state, reporter, signal } = work;
  const hasUnread = () => hold.grant().steering.length > state.steered;
  await prepare(work);
  // A new lease counts steering from nothing, and this session may go on from an earlier one.
  if (state.steered > 0 && state.ending === null) reporter.add({ type: 'steered', upTo: state.steered });
  for (;;) {
    signal.throwIfAborted();
    const gaveUp = state.result === null || hasUnread() ? await takeTurn(work) : null;
    if (gaveUp) return gaveUp;
    if (state.ending === null) {
      const rests = awaitsShares(hold);
      reporter.add(rests ? { type: 'resting' } : await deliver(work));
      state.ending = rests ? 'resting' : 'finished';
    }
    if (state.ending === 'resting') shop.slots.free(hold.part);
    // After a result the lease ends, unless a reply came as the session ended. That gets a turn of its own.
    reporter
      .flush()
      .catch((error: Error) => shop.log(state.task, `Its result cannot be saved: ${error.message}`));
    while (!hasUnread() && !signal.aborted) await hold.nextChange(signal);
  }
}

function explain(error: Error): GaveUp {
  const cause =
    error instanceof Withdrawn ? 'withdrawn' : error instanceof WorkspaceError ? 'needs-person' : 'crashed';
  return { cause, reason: error.message };
}

/**
 * Does one lease's work and reports how it ended. It settles when the lease has ended or was given up, with
 * no process left. The files stay.
 */
export async function runJob(shop: Workshop, file: JobFile, hold: Hold, signal: AbortSignal): Promise<void> {
  const { state } = file;
  const reporter = createReporter(shop.link, file, hold, shop.secrets);
  const work: Work = { shop, hold, file, state, reporter, signal };
  try {
    if (state.ending !== 'gave-up') {
      const { cause, reason } = await carryOut(work).catch((error: Error) =>
        explain(signal.aborted ? (signal.reason as Error) : error),
      );
      if (!hold.signal.aborted && state.ending !== 'finished') {
        shop.log(state.task, `Gave it up: ${reason}`);
        reporter.add({ type: 'gave-up', cause, reason: reporter.safe(reason) });
        state.ending = 'gave-up';
      }
    }
    await (hold.signal.aborted ? reporter.settled() : reporter.flush());
  } finally {
    reporter.close();
    work.workspace?.release();
    shop.slots.free(hold.part);
  }
}
