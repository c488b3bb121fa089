import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/order.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/tools/provide.ts',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // More than there are cores, since many tests wait for a lease to run out.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
  },
});
