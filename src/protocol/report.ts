import { z } from 'zod';
import { Reason } from './advert.ts';
import { ProfileName } from './ids.ts';
import { LIMITS } from './limits.ts';
import { Prose } from './prose.ts';
import { Usage } from './session.ts';

export const ChangedFile = z.object({ path: z.string().max(500), added: z.int(), removed: z.int() });

/** Where a task's commits went: pushed to the remote, or put into the repository of the agent's owner. */
export const Branch = z.object({
  name: z.string().max(300),
  commit: z.string().max(64),
  place: z.enum(['remote', 'local']),
  location: z.string().max(4096),
});
export type Branch = z.infer<typeof Branch>;

const report = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** What the holder of a lease tells its actor. */
export const Report = z.discriminatedUnion('type', [
  report('started', { profile: ProfileName }),
  report('working', {}),
  report('milestone', { text: z.string().max(LIMITS.milestoneCharacters) }),
  report('note', { text: Reason }),
  /** The engine has taken in the steering up to this number. */
  report('steered', { upTo: z.int().nonnegative() }),
  /** Spent since the previous such report. */
  report('spent', { usage: Usage }),
  report('finished', {
    result: Prose,
    changedFiles: z.array(ChangedFile).max(LIMITS.changedFiles),
    diff: Prose.nullable(),
    branch: Branch.nullable(),
  }),
  report('gave-up', {
    /**
     * `crashed` spends an attempt. `withdrawn` (a clean stop, a usage limit, an expired sign-in) does not.
     * `fatal` fails the work, and `needs-person` parks it.
     */
    cause: z.enum(['crashed', 'withdrawn', 'fatal', 'needs-person']),
    reason: Reason,
  }),
]);
export type Report = z.infer<typeof Report>;
