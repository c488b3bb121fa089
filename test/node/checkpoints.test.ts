import { expect, it, onTestFinished, vi } from 'vitest';
import { startCheckpoints } from '../../src/node/checkpoints.ts';
import { MINUTE } from '../../src/protocol/limits.ts';

it('tries each minute and at each milestone until it is stopped, and says once why there is none', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const checkpoint = vi.fn(async () => ({ type: 'impossible', reason: 'They exceed 100 MiB.' }));
  const reporter = { note: vi.fn(), onMilestone() {} };
  const checkpoints = startCheckpoints({
    workspace: { checkpoint },
    shop: { settings: () => ({ checkpoints: true }) },
    hold: new AbortController(),
    state: {},
    reporter,
  } as never);

  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(checkpoint).toHaveBeenCalledTimes(2);
  reporter.onMilestone();
  await checkpoints.stop();
  reporter.onMilestone();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(checkpoint).toHaveBeenCalledTimes(3);
  expect(reporter.note.mock.calls).toEqual([[expect.stringMatching(/no checkpoint.*100 MiB/)]]);
});
