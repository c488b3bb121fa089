import { createBell } from '../system/bell.ts';

/** How many parts work at once on this computer. One that only waits has no slot. */
export function createSlots(limit: () => number, onFree: () => void) {
  const busy = new Set<string>();
  /** Held work that has woken, in the order in which it gets the next free slots. */
  const waking = new Set<string>();
  const changed = createBell();

  function free(part: string): void {
    if (!busy.delete(part) && !waking.delete(part)) return;
    changed.ring();
    onFree();
  }

  return {
    free,
    /** Those that have a slot or come before any offer. */
    spokenFor: (): string[] => [...busy, ...waking],
    /** After the limit was changed. */
    review: () => changed.ring(),

    async take(part: string, signal: AbortSignal): Promise<void> {
      if (busy.has(part)) return;
      waking.add(part);
      while (!busy.has(part) && [...waking].indexOf(part) >= limit() - busy.size) {
        await changed.next(undefined, signal);
        if (signal.aborted) free(part);
        signal.throwIfAborted();
      }
      waking.delete(part);
      busy.add(part);
    },
  };
}

export type Slots = ReturnType<typeof createSlots>;
