// What a watcher should do next, from all that its watch knows.

import type { Duty, Sight } from '../protocol/duty.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { WatchContext } from './watch-context.ts';

export const CHECK_COMMAND = 'the check command';

function mending(watch: WatchContext, sight: Sight): Duty | null {
  const { head: commit, conflict } = sight;
  const { checked, verdict, rounds, answered } = watch;
  const failed = sight.checks === 'failed' ? sight.failed : [];
  const checkLog =
    sight.checks === 'none' && checked?.commit === commit && !checked.passed ? checked.log : null;
  const requestedChanges = verdict?.commit === commit && !verdict.approves ? verdict.body : null;
  const feedback = sight.feedback.filter((id) => !watch.handled.includes(id));
  const hasReplies = watch.lease.steering.length > answered;
  const causes = [
    conflict && 'the conflict',
    sight.checks === 'failed' && `the check ${failed.toSorted().join(', ')}`,
    checkLog !== null && CHECK_COMMAND,
    requestedChanges !== null && 'the requested changes',
  ];
  const cause = causes.find((each) => each !== false) ?? null;
  if (cause === null && feedback.length === 0 && !hasReplies) return null;

  // A person's reply always gets its turn.
  if (!hasReplies && cause !== null && cause === rounds.cause && rounds.onCause >= LIMITS.roundsOnOneCause) {
    return { type: 'give-up', why: `${LIMITS.roundsOnOneCause} rounds of fixes did not settle ${cause}.` };
  }
  if (!hasReplies && rounds.all >= LIMITS.rounds) {
    return { type: 'give-up', why: `The pull request has had ${LIMITS.rounds} rounds of fixes.` };
  }
  return {
    type: 'fix',
    commit,
    cause,
    failed,
    checkLog,
    conflict,
    requestedChanges,
    feedback,
    repliesFrom: answered,
    pushed: [],
  };
}

export function nextDuty(watch: WatchContext): Duty {
  const { sight, verdict, hindrance } = watch;
  if (!sight) return { type: 'wait', for: 'sight' };
  const commit = sight.head;
  const fix = mending(watch, sight);
  if (fix) return fix;

  if (sight.checks === 'pending') return { type: 'wait', for: 'checks' };
  const hasCommand = Boolean(watch.request.project?.check);
  if (sight.checks === 'none') {
    // Just after a push, "no checks" and "not started yet" look alike. Plain git has none to wait for.
    if (watch.pull?.forge !== 'git' && watch.unchecked !== commit)
      return { type: 'wait', for: 'first-check', commit };
    if (hasCommand && watch.checked?.commit !== commit) return { type: 'check', commit };
  }

  const leaveToPerson = (why: string): Duty => ({ type: 'await-person', commit, why });
  const nothingRan = sight.checks === 'none' && !hasCommand;
  if (sight.policy === 'watch')
    return leaveToPerson(
      `${nothingRan ? 'No checks ran' : 'The checks passed'}. It is ready for a person to review and merge.`,
    );
  if (verdict?.commit !== commit) return { type: 'review', commit };
  if (hindrance?.commit === commit) return leaveToPerson(hindrance.why);
  if (watch.fixers.includes(verdict.by)) return { type: 'await-confirmation', commit };
  if (nothingRan)
    return leaveToPerson('It is approved, but no checks ran, so the merge is left to a person.');
  return sight.policy === 'merge'
    ? { type: 'merge', commit }
    : leaveToPerson('It is approved, and ready for a person to merge.');
}

/** Work on a commit goes on until it is reported, or until the head has moved. A fix always goes on. */
export function dutyStands(watch: WatchContext): boolean {
  const { duty } = watch.current;
  if (duty.type === 'fix') return true;
  if ((duty.type === 'check' || duty.type === 'review') && duty.commit === watch.sight?.head) return true;
  return JSON.stringify(duty) === JSON.stringify(nextDuty(watch));
}
