import { z } from 'zod';

export const EngineState = z.enum(['ready', 'not-installed', 'not-signed-in', 'no-answer']);
export type EngineState = z.infer<typeof EngineState>;

/** A piece of live output. Pieces of `thinking` and of `text` join up; each `tool` is a line of its own. */
export const Activity = z.object({ kind: z.enum(['thinking', 'text', 'tool']), text: z.string() });
export type Activity = z.infer<typeof Activity>;

export const Usage = z.object({
  inputTokens: z.int().nonnegative(),
  outputTokens: z.int().nonnegative(),
  costUsd: z.number().nonnegative().nullable(),
});
export type Usage = z.infer<typeof Usage>;

export const EngineFailure = z.object({
  kind: z.enum([
    /** Worth another attempt: the process died, hung, ran out of context or met a passing error. */
    'crashed',
    /** The session named by `resume` is gone or corrupt. */
    'no-session',
    'usage-limit',
    'signed-out',
    /** No retry can mend it. */
    'fatal',
  ]),
  message: z.string(),
  /** When a usage limit ends, in milliseconds since 1970, where the engine says so. */
  resetsAt: z.number().optional(),
});
export type EngineFailure = z.infer<typeof EngineFailure>;
