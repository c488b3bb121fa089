import { z } from 'zod';

/** As it came from any system, without its folders and without what could drive a terminal. */
export const FileName = z
  .string()
  .overwrite((name) =>
    name
      .normalize()
      .replace(/^.*[/\\]/s, '')
      .replace(/[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu, '')
      .trim(),
  )
  .min(1, 'An attachment needs a name.')
  .max(200, "An attachment's name has at most 200 characters.");

export const Attachment = z.object({
  id: z.string(),
  name: z.string(),
  mediaType: z
    .string()
    .nullable()
    .describe('Told from the content. Null for text, and for what is not known'),
  size: z.int(),
  viewOnce: z.boolean().describe('Each person can open it once, and no agent ever'),
});
export type Attachment = z.infer<typeof Attachment>;

/** A node is let at the blobs below `file.<channel>`, and never at those of a view-once attachment. */
export const ownerOf = ({
  id,
  channel,
  viewOnce,
}: {
  id: string;
  channel: string;
  viewOnce: boolean;
}): string => `${viewOnce ? 'once' : 'file'}.${channel}.${id}`;
