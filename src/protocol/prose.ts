import { z } from 'zod';
import { LIMITS } from './limits.ts';

export const ChunkHash = z.string().regex(/^[a-f0-9]{64}$/);

/** An actor's address, or a place on a task's shelf such as `shelf.<task>-0.<random>`. */
export const Owner = z.string().regex(/^[a-z]+(\.[a-z0-9_-]{1,64}){1,2}$/);

/** Bytes kept beside the records, named by their owner and the hashes of their chunks. */
export const Blob = z.object({
  owner: Owner,
  chunks: z.array(ChunkHash).max(LIMITS.blobBytes / LIMITS.chunkBytes),
});
export type Blob = z.infer<typeof Blob>;

/** Text in a record: short text itself, long text by reference. */
export const Prose = z.union([z.string().max(LIMITS.inlineCharacters), Blob]);
export type Prose = z.infer<typeof Prose>;

/** Text that a person typed or pasted, with plain line ends. */
export const Typed = z
  .string()
  .overwrite((text) => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'))
  .refine((text) => !text.includes('\0'), 'The text holds a NUL character. Save it as UTF-8.')
  .refine(
    (text) => new TextEncoder().encode(text).length <= LIMITS.messageBytes,
    `The text is over the limit of ${LIMITS.messageBytes / 1024} KiB.`,
  );

export const DisplayName = z
  .string()
  .trim()
  .min(1, 'A display name cannot be empty.')
  .max(80, 'A display name has at most 80 characters.')
  .regex(/^\P{Cc}*$/u, 'A display name is one line, without control characters.');
