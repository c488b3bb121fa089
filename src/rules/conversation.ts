// How much of a channel's conversation goes along with a task.

import type { Quote } from '../protocol/context.ts';
import { LIMITS } from '../protocol/limits.ts';

const REPLIED_TO_BYTES = (3 * LIMITS.contextBytes) / 4;
const OTHER_BYTES = LIMITS.contextBytes / 8;
const CUT = '\n[…]\n';

const bytesIn = (text: string) => new TextEncoder().encode(text);

/** The start and the end, which is where a log says what went wrong. */
function abridged(text: string, most: number): string {
  const bytes = bytesIn(text);
  if (bytes.length <= most) return text;
  // Each cut can leave half a character, which is read as a mark of three bytes.
  const half = Math.floor((most - bytesIn(CUT).length) / 2) - 9;
  return [bytes.subarray(0, half), bytes.subarray(-half)]
    .map((piece) => new TextDecoder().decode(piece))
    .join(CUT);
}

/** `others` come with the most wanted first. Gives those that fit, in that order. */
export function fitConversation<Other extends Quote>(whole: Quote | null, others: readonly Other[]) {
  const repliedTo = whole && { ...whole, text: abridged(whole.text, REPLIED_TO_BYTES) };
  let room = LIMITS.contextBytes - bytesIn(repliedTo?.text ?? '').length;
  const wanted = others.slice(0, LIMITS.contextMessages - (whole ? 1 : 0));
  const kept = wanted
    .map((other) => ({ ...other, text: abridged(other.text, OTHER_BYTES) }))
    .filter(({ text }) => (room -= bytesIn(text).length) >= 0);
  return { repliedTo, kept, leftOut: wanted.length - kept.length };
}
