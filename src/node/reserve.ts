import { HEAD_START } from '../protocol/limits.ts';
import type { Offer } from '../protocol/wanted.ts';

/** Lets another agent have its head start on an offer. `onOver` is called when one has run out. */
export function createReserve(onOver: () => void) {
  /** By part. Null once the head start is over. */
  const timers = new Map<string, NodeJS.Timeout | null>();

  return {
    holdsBack: ({ part, inReserve }: Offer): boolean => inReserve && timers.get(part) !== null,

    keepOnly(offers: readonly Offer[]): void {
      const parts = new Set(offers.filter(({ inReserve }) => inReserve).map(({ part }) => part));
      for (const [part, timer] of timers) {
        if (parts.delete(part)) continue;
        clearTimeout(timer ?? undefined);
        timers.delete(part);
      }
      for (const part of parts) {
        const end = () => {
          timers.set(part, null);
          onOver();
        };
        timers.set(part, setTimeout(end, HEAD_START).unref());
      }
    },
  };
}
