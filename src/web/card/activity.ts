import type { Activity } from '../../protocol/session.ts';

export const KEPT = { lines: 30, characters: 2000 };

/** The tail of a session's live output, with the pieces of one thought joined up. */
export function appendActivity(lines: readonly Activity[], pieces: readonly Activity[]): Activity[] {
  const joined = [...lines];
  for (const { kind, text } of pieces) {
    const start = kind !== 'tool' && joined.at(-1)?.kind === kind ? (joined.pop()?.text ?? '') : '';
    const kept = kind === 'tool' ? text.slice(0, KEPT.characters) : (start + text).slice(-KEPT.characters);
    joined.push({ kind, text: kept });
  }
  return joined.slice(-KEPT.lines);
}
