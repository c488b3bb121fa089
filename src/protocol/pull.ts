import { z } from 'zod';

export const Commit = z
  .string()
  .regex(/^([a-f0-9]{40}|[a-f0-9]{64})$/, 'This is not the full id of a commit.');

/** A pull request as it was opened. */
export const Pull = z.object({
  forge: z.enum(['git', 'github', 'gitea']),
  /** The same text for every spelling of the repository's URL. */
  repository: z.string().max(1024),
  /** Null on plain git, where the branch is all there is. */
  number: z.int().nullable(),
  /** Its page, or on plain git the remote. */
  url: z.string().max(2048),
  branch: z.string().max(300),
  base: z.string().max(300),
  head: Commit,
});
export type Pull = z.infer<typeof Pull>;

export const PullState = z.enum(['open', 'merged', 'closed']);
export type PullState = z.infer<typeof PullState>;

export const Checks = z.enum(['none', 'pending', 'passed', 'failed']);
export type Checks = z.infer<typeof Checks>;
