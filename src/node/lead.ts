// The work of a lead or of a share: turns of one session in one workspace, and then a result.
import { fetchBytes } from '../bus/blobs.ts';
import { TargetName } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { startCheckpoints } from './checkpoints.ts';
import type { Hold } from './hold.ts';
import { openingText, roleGuide } from './prompts.ts';
import { forgeReader } from './pulls/forge-use.ts';
import { readBrief, runSession, type Script } from './session.ts';
import { giveShare, takeSharesIn } from './sharing.ts';
import type { ToolHandlers } from './tools.ts';
import type { Work } from './work.ts';
import { deliver, openWorkspace } from './wrap-up.ts';

const awaitsShares = (hold: Hold) => hold.grant().shares.some(({ handedBack }) => !handedBack);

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

function requestDeploy({ hold, reporter }: Work, asked: Set<string>, typed: string): void {
  const { targets } = hold.grant();
  const target = TargetName.safeParse(typed).data;
  // With no target anywhere the wish still goes out, so that a person hears of it.
  if (!target || (targets.length > 0 && !targets.includes(target)))
    throw new Error(`There is no target ${typed}. There are: ${targets.join(', ') || 'none'}.`);
  if (asked.size >= LIMITS.deploys && !asked.has(target))
    throw new Error(`A task has at most ${LIMITS.deploys} deploys.`);
  asked.add(target);
  reporter.add({ type: 'deploy', target });
}

function toolsOf(work: Work): Partial<ToolHandlers> {
  const { state, hold } = work;
  const { role, sharable } = hold.grant();
  // One at a time, so that each is counted against the limit.
  let last: Promise<unknown> = Promise.resolve();
  const share = (to: string, brief: string) =>
    (last = last.catch(() => {}).then(() => giveShare(work, to, brief)));
  const deploys = new Set<string>();
  const hasRepository = Boolean(state.folders?.repositories.length);
  return {
    ...(sharable.length > 0 && { share_work: share }),
    ...(hasRepository && {
      read_forge: forgeReader(work),
      discard_changes: () => void (state.proposal = 'discard'),
    }),
    ...(hasRepository &&
      role === 'lead' && {
        open_pull_request: (title, body) => void (state.proposal = { title, body }),
        request_deploy: (target) => requestDeploy(work, deploys, target),
      }),
  };
}

async function scriptOf(work: Work): Promise<Script> {
  const { hold, state, workspace } = work;
  return {
    guide: roleGuide(hold.grant(), workspace !== undefined),
    tools: toolsOf(work),
    steeringFrom: 0,
    shareTexts: await takeSharesIn(work),
    async opening() {
      const { milestones, shares } = hold.grant();
      const { brief, written } = await readBrief(work);
      return {
        text: openingText(
          brief,
          [...new Set([...milestones, ...state.milestones])],
          shares,
          workspace?.notes ?? [],
        ),
        written,
      };
    },
  };
}

/** What a turn leaves unfinished is in a checkpoint before it settles. */
async function takeTurn(work: Work): Promise<void> {
  const { shop, hold, state, signal } = work;
  await shop.slots.take(hold.part, signal);
  state.ending = null;
  const checkpoints = startCheckpoints(work);
  let finished = false;
  try {
    await runSession(work, await scriptOf(work));
    finished = !awaitsShares(hold);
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

export async function lead(work: Work): Promise<never> {
  const { shop, hold, state, reporter, signal } = work;
  const hasUnread = () => hold.grant().steering.length > state.steered;
  await prepare(work);
  // A new lease counts steering from nothing, and this session may go on from an earlier one.
  if (state.steered > 0 && state.ending === null) reporter.add({ type: 'steered', upTo: state.steered });
  for (;;) {
    signal.throwIfAborted();
    if (state.result === null || hasUnread()) await takeTurn(work);
    if (state.ending === null) {
      const rests = awaitsShares(hold);
      reporter.add(rests ? { type: 'resting' } : await deliverOrCheckpoint(work));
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
