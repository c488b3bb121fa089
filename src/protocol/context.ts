// What goes along with a task or a reply, as information.

import { z } from 'zod';
import { Attachment } from './attachment.ts';
import { Blob } from './prose.ts';

export const Quote = z.object({ author: z.string(), at: z.string(), text: z.string() });
export type Quote = z.infer<typeof Quote>;

export const Enclosure = Attachment.pick({ name: true, mediaType: true, size: true }).extend({
  /** Which message it came with. */
  from: z.enum(['own', 'replied-to']),
  content: z.union([Blob, z.string()]),
});
export type Enclosure = z.infer<typeof Enclosure>;

export const Context = z.object({
  repliedTo: Quote.nullable(),
  /** Oldest first. */
  conversation: z.array(Quote),
  /** How many more would have gone along, but for their size. */
  leftOut: z.int(),
  enclosures: z.array(Enclosure),
  /** What could not go along, and why. */
  gaps: z.array(z.string()),
});
export type Context = z.infer<typeof Context>;
