import { ForgeError } from '../forges/forge.ts';
import type { Grant } from '../protocol/wanted.ts';
import { deploy } from './deploying.ts';
import type { Hold } from './hold.ts';
import type { JobFile } from './job-file.ts';
import { lead } from './lead.ts';
import { confirm } from './pulls/review.ts';
import { watch } from './pulls/watch.ts';
import { createReporter } from './reporter.ts';
import { GiveUp, type Work, type Workshop } from './work.ts';
import { WorkspaceError } from './workspaces/workspace.ts';

/** Each settles once it has reported all that it will, and throws to give the work up. */
const ROLES: Record<Grant['role'], (work: Work) => Promise<void>> = {
  lead,
  share: lead,
  watch,
  confirmation: confirm,
  deploy,
};

const causeOf = (error: Error): GiveUp['kind'] =>
  error instanceof GiveUp
    ? error.kind
    : error instanceof WorkspaceError || error instanceof ForgeError
      ? 'needs-person'
      : 'crashed';

/**
 * Does one lease's work and reports how it ended. It settles when the lease has ended or was given up, with
 * no session left. The files stay.
 */
export async function runJob(shop: Workshop, file: JobFile, hold: Hold, signal: AbortSignal): Promise<void> {
  const { state } = file;
  const reporter = createReporter(shop, file, hold);
  const work: Work = { shop, hold, file, state, reporter, signal };

  function giveUp(caught: unknown): void {
    const stands =
      (state.ending === 'finished' || state.ending === 'asked') &&
      state.steered >= hold.grant().steering.length;
    if (hold.signal.aborted || stands) return;
    const error = (signal.aborted ? signal.reason : caught) as Error;
    shop.log(state.task, `Gave it up: ${error.message}`, signal.aborted ? 'news' : 'error');
    reporter.add({ type: 'gave-up', cause: causeOf(error), reason: reporter.safe(error.message) });
    state.ending = 'gave-up';
  }

  try {
    if (state.ending !== 'gave-up') await ROLES[hold.grant().role](work).catch(giveUp);
    await (hold.signal.aborted ? reporter.settled() : reporter.flush());
  } finally {
    reporter.close();
    work.workspace?.release();
    shop.slots.free(hold.part);
  }
}
