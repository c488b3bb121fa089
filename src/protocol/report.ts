import { z } from 'zod';
import { Reason } from './advert.ts';
import { Mention, ProfileName } from './ids.ts';
import { LIMITS } from './limits.ts';
import { Blob, Prose } from './prose.ts';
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
  /** A git bundle of all that the session has changed so far. */
  tagged('checkpoint', { bundle: Blob }),
  /** The lead gives part of the work to another mention, which starts from `bundle`. */
  tagged('share', { to: Mention, title: z.string().max(200), brief: Prose, bundle: Blob.nullable() }),
  /** The lead's turn is over, and it waits for its shares. */
  tagged('resting', {}),
  tagged('finished', {
    result: Prose,
    changedFiles: z.array(ChangedFile).max(LIMITS.changedFiles),
    diff: Prose.nullable(),
    branch: Branch.nullable(),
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
