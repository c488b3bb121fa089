import { z } from 'zod';

/** In its one spelling, such as `5usd` or `2000000tokens`. */
export const Budget = z
  .string()
  .regex(/^\d+(\.\d+)?(usd|tokens)$/, 'A budget is written 5usd or 2000000tokens.');
export type Budget = z.infer<typeof Budget>;

/** `unpriced` is what the tokens since the engine last reported a cost are taken to be worth. */
export const Spent = z.object({ tokens: z.number(), usd: z.number(), unpriced: z.number() });
export type Spent = z.infer<typeof Spent>;
