import { setTimeout as sleep } from 'node:timers/promises';
import { stowProse } from '../../bus/blobs.ts';
import { ForgeError } from '../../forges/forge.ts';
import type { DutyOutcome, NumberedDuty } from '../../protocol/duty.ts';
import { SECOND } from '../../protocol/limits.ts';
import { openCell } from '../cell.ts';
import { runCommand, runSetup } from '../confined-command.ts';
import { GiveUp, type Work } from '../work.ts';
import { HeadMoved } from '../workspaces/workspace.ts';
import { atCommit, reportChange, type WorkAt } from './at-commit.ts';
import { fix } from './fix.ts';
import { forgeOf, patiently, permitted } from './forge-use.ts';
import { review } from './review.ts';
import { startWatching, type Watching } from './watching.ts';

/** Before a duty that could not be done is asked for again. */
const BREATH = 3 * SECOND;
const WHILE_QUEUED = 15 * SECOND;

async function check(work: WorkAt): Promise<DutyOutcome> {
  const { hold, reporter } = work;
  await reportChange(work);
  const cell = await openCell(work);
  try {
    await runSetup(cell, work);
    const { passed, ending, output } = await runCommand(cell, hold.grant().project?.check ?? 'false', work);
    reporter.milestone(`The check command ${passed ? 'passed' : ending}`);
    return {
      type: 'checked',
      passed,
      text: await stowProse(hold.chunks, hold.part, passed ? '' : `${output}\nIt ${ending}.`),
    };
  } finally {
    await cell.close();
  }
}

async function merge(
  work: Work,
  { forge, pull }: Watching,
  duty: number,
  commit: string,
): Promise<DutyOutcome> {
  const { shop, hold, reporter, signal } = work;
  const { verdict } = hold.grant();
  // Whatever the hub says, this owner's setting decides, and only a commit with a verdict is merged.
  const mayMerge = () => shop.settings().pullRequests === 'merge';
  if (!mayMerge() || verdict?.commit !== commit || !verdict.approves) return { type: 'overtaken' };
  await permitted(work, () => forge.approve(pull, commit, `Approved by the agent \`${verdict.name}\`.`), {
    duty,
  });
  const attempt = () => permitted(work, () => forge.merge(pull, commit), { duty });
  let outcome = await attempt();
  // A merge queue can take hours, in which the duty stands and nothing is written.
  while (outcome.type === 'queued') {
    reporter.milestone(`${commit.slice(0, 8)} is in the merge queue`);
    await sleep(WHILE_QUEUED, null, { signal });
    if (!mayMerge()) break;
    outcome = await attempt();
  }
  if (outcome.type === 'refused') return { type: 'merge-refused', reason: reporter.safe(outcome.reason) };
  if (outcome.type !== 'merged') return { type: 'overtaken' };
  reporter.milestone(`Merged ${commit.slice(0, 8)}`);
  return { type: 'merged' };
}

/** Null for a duty that is only to wait. */
function perform(
  work: Work,
  watching: Watching,
  { number, duty }: NumberedDuty,
): Promise<DutyOutcome> | null {
  switch (duty.type) {
    case 'check':
      return atCommit(work, watching.pull, duty.commit, check);
    case 'review':
      return review(work, watching.pull, duty.commit);
    case 'fix':
      return fix(work, watching, number, duty);
    case 'merge':
      return merge(work, watching, number, duty.commit);
    default:
      return null;
  }
}

/** Does each duty as the watch gives it, and drops one that the watch has taken back. */
async function serve(work: Work, watching: Watching): Promise<never> {
  const { hold, reporter, signal } = work;
  for (let last = -1; ;) {
    signal.throwIfAborted();
    const given = hold.grant().duty;
    if (!given || given.number === last) {
      await hold.nextChange(signal);
      continue;
    }
    last = given.number;
    const over = new AbortController();
    const duty = { ...work, signal: AbortSignal.any([signal, over.signal]) };
    void (async () => {
      while (hold.grant().duty?.number === given.number && !duty.signal.aborted)
        await hold.nextChange(duty.signal);
      over.abort();
    })();
    const outcome = await perform(duty, watching, given)?.catch((error: unknown): DutyOutcome | null => {
      if (over.signal.aborted) return null;
      if (error instanceof HeadMoved) return { type: 'overtaken' };
      throw error;
    });
    over.abort();
    if (!outcome) continue;
    if (outcome.type === 'overtaken') await sleep(BREATH, null, { signal });
    watching.markOver(given.number);
    reporter.add({ type: 'did', number: given.number, outcome });
    await reporter.flush();
  }
}

/** The work of a watcher. Between duties it takes no slot and runs no engine. */
export async function watch(outer: Work): Promise<void> {
  const { shop, hold, state, reporter } = outer;
  const { pull } = hold.grant();
  outer.signal.throwIfAborted();
  if (!pull) return;
  // What an earlier run left to report may end the duty that the grant still names.
  await reporter.flush();
  const failed = new AbortController();
  const work = { ...outer, signal: AbortSignal.any([outer.signal, failed.signal]) };
  try {
    const watching = startWatching(
      work,
      await patiently(work, () => forgeOf(shop, state.folders, pull)),
      pull,
    );
    await Promise.all(
      [watching.poll(), serve(work, watching)].map((half) =>
        half.catch((error: unknown) => failed.abort(error)),
      ),
    );
    throw failed.signal.reason;
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    // Where the trouble is this computer's own way to the forge, another may well have one.
    const reaches = await forgeOf(shop, state.folders, pull)
      .then((forge) => forge.check())
      .then(
        () => true,
        () => false,
      );
    throw new GiveUp(reaches ? 'needs-person' : 'withdrawn', error.message);
  }
}
