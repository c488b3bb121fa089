import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until `look` gives something, which is the result. Undefined once `limit` milliseconds have passed. */
export async function within<Found>(
  limit: number,
  signal: AbortSignal,
  look: () => Found | false | null | undefined | Promise<Found | false | null | undefined>,
  interval = 50,
): Promise<Found | undefined> {
  for (const began = performance.now(); ; await sleep(interval, null, { signal })) {
    const found = await look();
    if (found) return found;
    if (performance.now() - began > limit) return undefined;
  }
}
