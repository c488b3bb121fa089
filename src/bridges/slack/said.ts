import { z } from 'zod';
import { SECOND } from '../../protocol/limits.ts';

const SlackFile = z.object({
  name: z.string().nullish(),
  size: z.number().optional(),
  url_private: z.string().optional(),
});
export type SlackFile = z.infer<typeof SlackFile>;

/** A new message of a person's. What bots post, edits, deletions and joins are not. */
export const Said = z.object({
  type: z.literal('message'),
  subtype: z.enum(['file_share', 'thread_broadcast', 'me_message']).optional(),
  bot_id: z.null().optional(),
  channel: z.string(),
  channel_type: z.string().optional(),
  user: z.string(),
  ts: z.string(),
  thread_ts: z.string().optional(),
  text: z.string().default(''),
  files: z.array(SlackFile).default([]),
});
export type Said = z.infer<typeof Said>;

/** A message's `ts` is its name in a channel, and also its time in seconds. */
export const tsOf = (time: number): string => (time / SECOND).toFixed(6);
export const timeOf = (ts: string): number => Number(ts) * SECOND;
