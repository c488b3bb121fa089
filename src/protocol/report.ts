import { z } from 'zod';
import { Reason } from './advert.ts';
import { Spent } from './budget.ts';
import { DutyOutcome, Sight } from './duty.ts';
import { Mention, ProfileName, TargetName, ToolName } from './ids.ts';
import { LIMITS } from './limits.ts';
import { NamedFollowUp } from './origin.ts';
import { Blob, Prose } from './prose.ts';
import { Commit, Pull } from './pull.ts';
import { Usage } from './session.ts';
import { tagged } from './tagged.ts';

export const ChangedFile = z.object({ path: z.string().max(500), added: z.int(), removed: z.int() });

/** Where a task's commits went: pushed to the remote, or put into the repository of the agent's owner. */
export const Branch = z.object({
  name: z.string().max(300),
  commit: z.string().max(64),
  place: z.enum(['remote', 'local']),
  location: z.string().max(4096),
});
export type Branch = z.infer<typeof Branch>;

const change = { changedFiles: z.array(ChangedFile).max(LIMITS.changedFiles), diff: Prose.nullable() };

/** What the holder of a lease tells its actor. */
export const Report = z.discriminatedUnion('type', [
  tagged('started', { profile: ProfileName }),
  tagged('working', {}),
  tagged('milestone', { text: z.string().max(LIMITS.milestoneCharacters) }),
  tagged('note', { text: Reason }),
  /** The engine has taken in the steering up to this number. */
  tagged('steered', { upTo: z.int().nonnegative() }),
  /** Spent since the previous such report. */
  tagged('spent', { usage: Usage }),
  /** It stops, since its task has spent what it may. */
  tagged('capped', { spent: Spent }),
  /** A git bundle of all that the session has changed so far. */
  tagged('checkpoint', { bundle: Blob }),
  /** The lead gives part of the work to another mention, which starts from `bundle`. */
  tagged('share', { to: Mention, title: z.string().max(200), brief: Prose, bundle: Blob.nullable() }),
  /** The lead's turn is over, and it waits for its shares. */
  tagged('resting', {}),
  /** The lead asks for a deploy, once its work is merged. */
  tagged('deploy', { target: TargetName }),
  tagged('follow-up', NamedFollowUp.shape),
  /** The session has ended its turn with a question. */
  tagged('asked', { question: Reason }),
  /** The lead cannot go on without this tool. It gives the work up next. */
  tagged('needs-tool', { tool: ToolName }),
  /** The whole pull request, as of that commit. */
  tagged('changed', { ...change, commit: Commit }),
  tagged('observed', { sight: Sight }),
  /** The duty with this number is over. */
  tagged('did', { number: z.int(), outcome: DutyOutcome }),
  /** A deploy's command is about to run. From here on it is never offered again. */
  tagged('starting', { commit: Commit }),
  tagged('finished', {
    result: Prose,
    ...change,
    branch: Branch.nullable(),
    pull: Pull.nullable(),
    /** A share's commits, which go to its lead. */
    bundle: Blob.nullable(),
  }),
  tagged('gave-up', {
    /**
     * `crashed` spends an attempt. `withdrawn` (a clean stop, a usage limit, an expired sign-in) does not.
     * `fatal` fails the work, and `needs-person` parks it.
     */
    cause: z.enum(['crashed', 'withdrawn', 'fatal', 'needs-person']),
    reason: Reason,
  }),
]);
export type Report = z.infer<typeof Report>;

/** The text that a report may keep in blobs. */
export function proseIn(report: Report): (Prose | null)[] {
  if (report.type === 'finished') return [report.result, report.diff];
  if (report.type === 'changed') return [report.diff];
  if (report.type === 'did') return 'text' in report.outcome ? [report.outcome.text] : [];
  return 'brief' in report ? [report.brief] : [];
}
