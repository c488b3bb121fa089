// The work of a lead or of a share: turns of one session in one workspace, and then a result.

import { fetchBytes, unlessMissing } from '../bus/blobs.ts';
import { branchOf, splitAddress } from '../protocol/ids.ts';
import { startCheckpoints } from './checkpoints.ts';
import { withContext } from './context.ts';
import type { Hold } from './hold.ts';
import type { JobState } from './job-file.ts';
import { toolsOf } from './lead-tools.ts';
import { openingText, roleGuide } from './prompts.ts';
import { FORGE_PATIENCE, forgeOf, patiently } from './pulls/forge-use.ts';
import { readBrief, runSession, type Script } from './session.ts';
import { takeSharesIn } from './sharing.ts';
import { takeTranscript } from './transcripts.ts';
import { GiveUp, type Work } from './work.ts';
import { deliver, openWorkspace } from './wrap-up.ts';

const awaitsShares = (hold: Hold) => hold.grant().shares.some(({ handedBack }) => !handedBack);

/** That of the task which this one goes on from, unless it has been merged since. */
async function chooseBranch(work: Work): Promise<string> {
  const { shop, hold, state, reporter } = work;
  const { earlier } = hold.grant();
  const own = branchOf(splitAddress(hold.part).id);
  if (!earlier?.branch) return own;
  const { agent, branch, pull } = earlier;
  if (pull) {
    const look = async () => (await forgeOf(shop, state.folders, pull)).status(pull);
    return (await patiently(work, look, FORGE_PATIENCE)).state === 'merged' ? own : branch;
  }
  if (agent !== shop.link.state.identity?.agent)
    reporter.note('The earlier task ran on another computer. Commits that it did not push are not here.');
  return branch;
}

async function prepare(work: Work): Promise<void> {
  const { shop, hold, file, state, reporter, signal } = work;
  signal.throwIfAborted();
  if (!state.folders) return;
  state.branch ??= await chooseBranch(work);
  // Saved first, so that no workspace can exist which a restart would not know of.
  await file.save();
  const { checkpoint } = hold.grant();
  // One that a restored hub no longer has counts as damaged: the work begins without it, and the card says so.
  const from = checkpoint
    ? async () => (await fetchBytes(hold.chunks, checkpoint).catch(unlessMissing)) ?? Buffer.from('lost')
    : undefined;
  work.workspace = await openWorkspace(shop, state, state.folders, { signal, checkpoint: from });
  for (const note of work.workspace.notes) reporter.note(note);
}

async function scriptOf(work: Work): Promise<Script> {
  const { shop, hold, file, state, workspace } = work;
  const { earlier, milestones: reached } = hold.grant();
  const isFirst = earlier !== null && state.session === null && reached.length === 0;
  return {
    guide: roleGuide(hold.grant(), workspace !== undefined),
    tools: toolsOf(work),
    steeringFrom: 0,
    shareTexts: await takeSharesIn(work),
    inherited: isFirst ? await takeTranscript(shop.home, earlier.session, file) : undefined,
    async opening() {
      const { milestones, question, shares, followUps } = hold.grant();
      const { brief, written } = await readBrief(work);
      const sofar = {
        milestones: [...new Set([...milestones, ...state.milestones])],
        shares,
        questions: question === null ? [] : [question],
        followUps: followUps ?? [],
        notes: workspace?.notes ?? [],
      };
      return withContext(work, { text: openingText(brief, sofar), written }, null);
    },
  };
}

/** What a turn leaves unfinished is in a checkpoint before it settles. */
async function takeTurn(work: Work): Promise<void> {
  const { shop, hold, state, signal } = work;
  await shop.slots.take(hold.part, signal);
  if (state.ending === 'asked') state.lacks = null;
  state.ending = null;
  const checkpoints = startCheckpoints(work);
  let finished = false;
  try {
    await runSession(work, await scriptOf(work));
    finished = !awaitsShares(hold) && state.lacks === null;
  } finally {
    await checkpoints.stop();
    if (!finished) await checkpoints.take();
  }
}

/** Finished work that cannot be delivered from here must not have to be done again elsewhere. */
const deliverOrCheckpoint = (work: Work) =>
  deliver(work).catch(async (error: unknown) => {
    const checkpoints = startCheckpoints(work);
    await checkpoints.take().finally(checkpoints.stop);
    throw error;
  });

/** Reports how the session's last turn has left the work. */
async function conclude(work: Work): Promise<JobState['ending']> {
  const { shop, hold, state, reporter } = work;
  const { lacks } = state;
  if (lacks && 'tool' in lacks) {
    reporter.add({ type: 'needs-tool', tool: lacks.tool });
    throw new GiveUp('withdrawn', `It needs ${lacks.tool}, which ${shop.agent()} lacks.`);
  }
  if (lacks) shop.log(state.task, `Asked: ${lacks.answerTo}`, 'news');
  const ending = lacks ? 'asked' : awaitsShares(hold) ? 'resting' : 'finished';
  reporter.add(
    lacks
      ? { type: 'asked', question: lacks.answerTo }
      : ending === 'resting'
        ? { type: 'resting' }
        : await deliverOrCheckpoint(work),
  );
  return ending;
}

export async function lead(work: Work): Promise<never> {
  const { shop, hold, state, reporter, signal } = work;
  const hasUnread = () => hold.grant().steering.length > state.steered;
  await prepare(work);
  // It has the work again after a question or for want of a tool, so its last word was no result.
  if (state.lacks && state.ending === null)
    Object.assign(state, { lacks: null, result: hasUnread() ? state.result : null });
  // A new lease counts steering from nothing, and this session may go on from an earlier one.
  if (state.steered > 0 && state.ending === null) reporter.add({ type: 'steered', upTo: state.steered });
  for (;;) {
    signal.throwIfAborted();
    if (state.result === null || hasUnread()) await takeTurn(work);
    state.ending ??= await conclude(work);
    if (state.ending === 'resting') shop.slots.free(hold.part);
    // After a result the lease ends, unless a reply came as the session ended. That gets a turn of its own.
    reporter
      .flush()
      .catch((error: Error) => shop.log(state.task, `Its result cannot be saved: ${error.message}`));
    while (!hasUnread() && !signal.aborted) await hold.nextChange(signal);
  }
}
