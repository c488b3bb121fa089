import type { Activity } from '../protocol/session.ts';
import { mask, undecidedTail } from './masking.ts';

const INTERVAL = 100;
/** What a flooding engine says beyond this in one interval is not shown. */
const MOST_CHARACTERS = 16_000;
const MOST_PIECES = 50;

/** Gathers a session's thinking and tool use into a few masked messages a second. It keeps none of it. */
export function createLiveStream(show: (activity: Activity[]) => void, secrets: () => readonly string[]) {
  let pieces: Activity[] = [];
  let size = 0;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    const known = secrets();
    const ready = pieces.map(({ kind, text }) => ({ kind, text: mask(text, known) }));
    [pieces, size, timer] = [[], 0, undefined];
    const last = ready.at(-1);
    const tail = last && last.kind !== 'tool' ? undecidedTail(last.text, known) : 0;
    if (last && tail > 0) {
      pieces = [{ kind: last.kind, text: last.text.slice(-tail) }];
      last.text = last.text.slice(0, -tail);
    }
    show(ready);
  }

  return {
    add(piece: Activity): void {
      if (size >= MOST_CHARACTERS || pieces.length >= MOST_PIECES) return;
      const text =
        piece.text.length > MOST_CHARACTERS
          ? mask(piece.text, secrets()).slice(0, MOST_CHARACTERS)
          : piece.text;
      const last = pieces.at(-1);
      if (last?.kind === piece.kind && piece.kind !== 'tool') last.text += text;
      else pieces.push({ kind: piece.kind, text });
      size += text.length;
      timer ??= setTimeout(flush, INTERVAL);
    },
    close: () => clearTimeout(timer),
  };
}
