import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

export const LOG_BYTES = 16 * 1024;
export const READ_BYTES = 64 * 1024;
/** GitHub takes 65,536 characters. */
const BODY_BYTES = 60_000;
const CUT = '\n[The rest is left out.]';

/** The beginning of a text, in at most that many bytes. */
export function beginning(text: string, most: number, cut = CUT): string {
  if (Buffer.byteLength(text) <= most) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(most - Buffer.byteLength(cut)));
  return text.slice(0, read) + cut;
}

/** The end of a log, without its colours. */
export const logTail = (log: string): string =>
  Buffer.from(stripVTControlCharacters(log))
    .subarray(-LOG_BYTES)
    .toString()
    .replace(/^\uFFFD+/, '');

export const oneLine = (text: string, most: number): string =>
  beginning(text.trim().replaceAll(/\s+/g, ' '), most, '…');

// A marker counts only at the very start: no agent writes there, and a reply that quotes it begins with `>`.
const MARKER = /^<!-- muster:[\da-f]{32} -->/;

const marker = (key: string) =>
  `<!-- muster:${createHash('sha256').update(key).digest('hex').slice(0, 32)} -->`;

export const isMarked = (body: string, key?: string): boolean =>
  key === undefined ? MARKER.test(body) : body.startsWith(marker(key));

/** Bots obey a line that begins with `/merge` or `@bot`. Markdown hides the backslash that stops them. */
const defused = (text: string) =>
  text
    .replaceAll(/<(?=!--\s*muster)/gi, '&lt;')
    .replaceAll(/^([^\S\r\n]*)(?=\/[\w-]+(?![\w/.-])|@\w)/gm, '$1\\');

/** An agent's text as Muster posts it. */
export const marked = (key: string, text: string): string =>
  `${marker(key)}\n${beginning(defused(text), BODY_BYTES)}`;
