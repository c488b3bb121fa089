import { z } from 'zod';
import { ChannelName } from '../protocol/ids.ts';

/** What the owner lets sessions reach. */
export const ReachSettings = z.object({
  roots: z
    .array(z.strictObject({ path: z.string(), channels: z.array(ChannelName), readOnly: z.boolean() }))
    .default([]),
  maps: z.array(z.strictObject({ from: z.string(), to: z.string() })).default([]),
  clones: z.array(z.string()).default([]),
});
