import { LRUCache } from 'lru-cache';
import { LIMITS, SECOND } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';

/** Gives a check that throws once its caller has made too many requests. An unused allowance builds up to a burst. */
export function createRateLimit(now: () => number): (caller: string) => void {
  const { requestsPerSecond, requestsAtOnce } = LIMITS;
  const buckets = new LRUCache<string, { left: number; at: number }>({ max: 10_000 });
  return (caller) => {
    const at = now();
    const last = buckets.get(caller) ?? { left: requestsAtOnce, at };
    const left = Math.min(
      requestsAtOnce,
      last.left + (Math.max(0, at - last.at) * requestsPerSecond) / SECOND,
    );
    buckets.set(caller, { left: left < 1 ? left : left - 1, at });
    if (left < 1)
      throw new Refusal(
        'too-many',
        `${caller} is over the limit of ${requestsPerSecond} requests a second. Nothing was done: try again in a second.`,
      );
  };
}
