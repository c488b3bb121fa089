import { z } from 'zod';
import { Prose } from './prose.ts';
import { Checks, Commit, PullState } from './pull.ts';
import { tagged } from './tagged.ts';

/** What a computer's owner lets it do with a pull request that is green. */
const PullPolicy = z.enum(['merge', 'review', 'watch']);
type PullPolicy = z.infer<typeof PullPolicy>;

export const PullNews = z.object({
  state: PullState,
  head: Commit,
  mergedAs: Commit.nullable(),
  closedBecause: z.string().max(1000).nullable(),
});
export type PullNews = z.infer<typeof PullNews>;

/** A pull request as its watcher last saw it. */
export const Sight = PullNews.extend({
  checks: Checks,
  /** The names of the checks that failed. */
  failed: z.array(z.string().max(200)).max(20),
  conflict: z.boolean(),
  /** The ids of comments that are to be acted on. */
  feedback: z.array(z.string().max(100)).max(50),
  policy: PullPolicy,
});
export type Sight = z.infer<typeof Sight>;

/** `by` is the agent's id, and `name` its `account/name`. */
export const Verdict = z.object({
  commit: Commit,
  approves: z.boolean(),
  body: Prose,
  by: z.string(),
  name: z.string(),
});
export type Verdict = z.infer<typeof Verdict>;

/** What the holder of a watch, a confirmation or a deploy is to do now. */
export const Duty = z.discriminatedUnion('type', [
  tagged('wait', { for: z.enum(['sight', 'checks', 'first-check']), commit: Commit.optional() }),
  /** Run the project's check command. */
  tagged('check', { commit: Commit }),
  tagged('fix', {
    commit: Commit,
    /** Rounds on the same cause are counted. Null where there are only comments or replies. */
    cause: z.string().nullable(),
    failed: Sight.shape.failed,
    checkLog: Prose.nullable(),
    conflict: z.boolean(),
    requestedChanges: Prose.nullable(),
    feedback: Sight.shape.feedback,
    /** Steering from this index on has not been answered. */
    repliesFrom: z.int(),
    /** What a watcher was permitted to push for it. If one of these has landed, the duty is done. */
    pushed: z.array(Commit),
    /** How much steering the first of those had. Whichever lands, it answers that much. */
    repliesTo: z.int().optional(),
  }),
  tagged('review', { commit: Commit }),
  tagged('await-confirmation', { commit: Commit }),
  tagged('await-person', { commit: Commit, why: z.string() }),
  tagged('merge', { commit: Commit }),
  tagged('give-up', { why: z.string() }),
  /** A null commit is the head of the target's branch. `after` is what the target last got. */
  tagged('deploy', {
    commit: Commit.nullable(),
    after: Commit.nullable(),
    afterFailed: z.boolean(),
    started: z.boolean(),
    halt: z.boolean(),
  }),
]);
export type Duty = z.infer<typeof Duty>;

export const NumberedDuty = z.object({ number: z.int(), duty: Duty });
export type NumberedDuty = z.infer<typeof NumberedDuty>;

export const DutyOutcome = z.discriminatedUnion('type', [
  tagged('checked', { passed: z.boolean(), text: Prose }),
  tagged('fixed', { text: Prose }),
  tagged('reviewed', { approves: z.boolean(), text: Prose }),
  tagged('merged', {}),
  tagged('merge-refused', { reason: z.string().max(1000) }),
  /** The pull request has moved on, or has to be looked at again. */
  tagged('overtaken', {}),
]);
export type DutyOutcome = z.infer<typeof DutyOutcome>;

/** An admin's wish to merge, and the agent that is to carry it out. */
export const MergeOrder = z.object({ number: z.int(), commit: Commit, by: z.string(), agent: z.string() });
export type MergeOrder = z.infer<typeof MergeOrder>;
