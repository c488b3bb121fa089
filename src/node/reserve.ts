import { HEAD_START, SECOND } from '../protocol/limits.ts';
import type { Offer } from '../protocol/wanted.ts';

/** A full computer waits this long for a slot before it declines, or a burst would cost a write per task and agent. */
export const PATIENCE_WHEN_FULL = 10 * SECOND;

/** Lets another agent have its head start on an offer. `onOver` is called when a wait has run out. */
export function createReserve(onOver: () => void) {
  const waits = new Map<string, { waited: number; timer?: NodeJS.Timeout }>();

  function waitOn(part: string, waited: number): void {
    const next = [HEAD_START, PATIENCE_WHEN_FULL].find((time) => time > waited);
    if (next === undefined) return void waits.set(part, { waited });
    const end = () => {
      waitOn(part, next);
      onOver();
    };
    waits.set(part, { waited, timer: setTimeout(end, next - waited).unref() });
  }

  return {
    holdsBack: ({ part, inReserve }: Offer, isFull: boolean): boolean =>
      inReserve && (waits.get(part)?.waited ?? 0) < (isFull ? PATIENCE_WHEN_FULL : HEAD_START),

    keepOnly(offers: readonly Offer[]): void {
      const parts = new Set(offers.filter(({ inReserve }) => inReserve).map(({ part }) => part));
      for (const [part, { timer }] of waits) {
        if (parts.delete(part)) continue;
        clearTimeout(timer);
        waits.delete(part);
      }
      for (const part of parts) waitOn(part, 0);
    },
  };
}
