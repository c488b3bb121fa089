// A picture that a model cannot take must not fail the task, and stays in the history of every later request.

import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Image, Input } from '../engine.ts';

const text = '[A picture is left out here, because the model did not take it.]';
/** Of base64. An engine repeats an input in one line of its output, and APIs limit a request's size. */
const MOST_PER_INPUT = 16 * 1024 * 1024;

const Picture = z.union([
  z.object({ type: z.literal('image'), source: z.object({}) }).transform(() => ({ type: 'text', text })),
  z
    .object({ type: z.literal('image_url'), image_url: z.object({}) })
    .transform(() => ({ type: 'text', text })),
  z.object({ type: z.literal('input_image') }).transform(() => ({ type: 'input_text', text })),
  z
    .object({ inlineData: z.object({ mimeType: z.string().startsWith('image/') }) })
    .transform(() => ({ text })),
]);
const MARKS = ['source', 'image_url', 'inlineData'];

/** A request with a note in place of each picture whose digest is chosen. Undefined if there is none. */
export function withoutPictures(body: Buffer, isChosen: (digest: string) => boolean): Buffer | undefined {
  let found = false;
  function replace(_name: string, value: unknown): unknown {
    if (!(value instanceof Object)) return value;
    const mark = MARKS.find((name) => name in value);
    const note = mark && Picture.safeParse(value).data;
    if (!note || !isChosen(hash('sha256', JSON.stringify(Reflect.get(value, mark))))) return value;
    found = true;
    return note;
  }
  try {
    const request: unknown = JSON.parse(body.toString(), replace);
    return found ? Buffer.from(JSON.stringify(request)) : undefined;
  } catch {
    return undefined;
  }
}

/** The input with as many of its pictures as fit, and a word about the others. */
export function fitPictures(input: Input, room = MOST_PER_INPUT): Input {
  const images: Image[] = [];
  const dropped: number[] = [];
  for (const [index, image] of (input.images ?? []).entries()) {
    if (image.data.length > room || image.data === '') dropped.push(index + 1);
    else {
      images.push(image);
      room -= image.data.length;
    }
  }
  if (dropped.length === 0) return input;
  const which = images.length === 0 ? 'all' : `number ${dropped.join(', ')}`;
  const note = `[Of the pictures with this message, these could not be shown: ${which}.]`;
  return { ...input, images, text: `${input.text}\n\n${note}` };
}
