import { fetchProse, stowProse } from '../../bus/blobs.ts';
import type { Forge } from '../../forges/forge.ts';
import type { DutyOutcome } from '../../protocol/duty.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Pull } from '../../protocol/pull.ts';
import type { Case } from '../../protocol/tagged.ts';
import type { Grant } from '../../protocol/wanted.ts';
import { readBrief, runSession } from '../session.ts';
import { GiveUp, type Work } from '../work.ts';
import { plainResult } from '../wrap-up.ts';
import { atCommit, reportChange } from './at-commit.ts';
import { forgeOf, forgeReader, patiently, permitted } from './forge-use.ts';
import { REVIEW_GUIDE, reviewText } from './prompts.ts';

/** The verdict of a fresh session, which gets the task and the change but no steering. */
export const review = (outer: Work, pull: Pull, commit: string): Promise<Case<DutyOutcome, 'reviewed'>> =>
  atCommit(outer, pull, commit, async (work) => {
    const { hold, reporter } = work;
    const change = await reportChange(work);
    const verdicts: { approves: boolean; body: string }[] = [];
    await runSession(work, {
      guide: [REVIEW_GUIDE],
      tools: {
        read_forge: forgeReader(work),
        review: (approves, body) => void verdicts.push({ approves, body }),
      },
      steeringFrom: null,
      opening: async () => ({ text: reviewText((await readBrief(work)).brief, change) }),
    });
    const verdict = verdicts.at(-1);
    if (!verdict) throw new GiveUp('crashed', 'The review ended without a verdict.');
    reporter.milestone(`${verdict.approves ? 'Approved' : 'Asked for changes to'} ${commit.slice(0, 8)}`);
    const text = await stowProse(hold.chunks, hold.part, reporter.safe(verdict.body, LIMITS.messageBytes));
    return { type: 'reviewed', approves: verdict.approves, text };
  });

/** A comment in the agent's name, once, whoever posts it. */
export async function postVerdict(
  work: Work,
  forge: Forge,
  pull: Pull,
  verdict: NonNullable<Grant['verdict']>,
): Promise<void> {
  const { commit, approves, body, by, name } = verdict;
  const text = `The agent \`${name}\` ${approves ? 'approves' : 'asks for changes to'} ${commit}.\n\n${await fetchProse(work.hold.chunks, body)}`;
  await permitted(work, () => forge.comment(pull, `verdict-${commit}-${by}`, text));
}

/** The work of an agent that confirms a watcher's fixes. */
export async function confirm(work: Work): Promise<void> {
  const { shop, hold, state, reporter, signal } = work;
  const { pull, duty: given } = hold.grant();
  signal.throwIfAborted();
  if (state.ending === 'finished' || !pull || given?.duty.type !== 'review') return;
  const { commit } = given.duty;
  const forge = await patiently(work, () => forgeOf(shop, state.folders, pull));
  // A verdict that was taken before a restart stands.
  let { verdict } = hold.grant();
  if (!verdict) {
    reporter.add({ type: 'did', number: given.number, outcome: await review(work, pull, commit) });
    await reporter.flush();
    ({ verdict } = hold.grant());
  }
  if (!verdict) return;
  await postVerdict(work, forge, pull, verdict);
  reporter.add(plainResult(await fetchProse(hold.chunks, verdict.body)));
  state.ending = 'finished';
}
