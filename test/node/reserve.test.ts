import { expect, it, onTestFinished, vi } from 'vitest';
import { createReserve, PATIENCE_WHEN_FULL } from '../../src/node/reserve.ts';
import { HEAD_START } from '../../src/protocol/limits.ts';

it("holds an offer back for another agent's head start, counted from when it was first seen", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onOver = vi.fn<() => void>();
  const reserve = createReserve(onOver);
  const [own, kept, gone] = [false, true, true].map((inReserve, part) => ({ part, inReserve }));
  reserve.keepOnly([own, kept, gone]);
  vi.advanceTimersByTime(HEAD_START - 1);
  reserve.keepOnly([own, kept]);
  expect([own, kept].map((offer) => reserve.holdsBack(offer, false))).toEqual([false, true]);

  vi.advanceTimersByTime(HEAD_START);
  expect([reserve.holdsBack(kept, false), reserve.holdsBack(kept, true)]).toEqual([false, true]);
  expect(onOver).toHaveBeenCalledTimes(1);

  vi.advanceTimersByTime(PATIENCE_WHEN_FULL);
  expect(reserve.holdsBack(kept, true)).toBe(false);
  expect(onOver).toHaveBeenCalledTimes(2);
});
