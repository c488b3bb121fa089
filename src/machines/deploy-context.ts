import { z } from 'zod';
import { blankListed, Listed } from './listing.ts';

export const DeployContext = Listed.extend({
  /** What its task has said, which may come before the opening does. */
  go: z.boolean(),
  calledOff: z.object({ ending: z.enum(['cancelled', 'stopped']), reason: z.string() }).nullable(),
  /** Null for the head of the target's branch, until the deployer has found that. */
  commit: z.string().nullable(),
  turn: z.object({ number: z.int(), after: z.string().nullable(), afterFailed: z.boolean() }).nullable(),
  started: z.boolean(),
  /** A person wants the running command ended. */
  halt: z.boolean(),
});
export type DeployContext = z.infer<typeof DeployContext>;

export const blankDeploy = (id: string): DeployContext => ({
  ...blankListed(id),
  go: false,
  calledOff: null,
  commit: null,
  turn: null,
  started: false,
  halt: false,
});
