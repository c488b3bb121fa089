import { configDefaults, defineConfig } from 'vitest/config';
import { LongestFirst } from './test/support/order.ts';

/** These start no process and replace no global, so they can share a worker and what it has loaded. */
const PURE = [
  'test/{accounts,machines,protocol,rules}/*.test.ts',
  'test/chaos/{checks,plan,timeline}.test.ts',
  'test/web/card/{activity,patch,states}.test.ts',
  'test/web/composer/{completion,forecast}.test.ts',
  'test/cli/{reference,values}.test.ts',
  'test/bridges/slack/{from,to}-slack.test.ts',
  'test/hub/coordinator.test.ts',
];
const patience = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/tools/provide.ts',
    // More than there are cores, since many tests wait for a lease to run out.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
    projects: [
      { test: { name: 'pure', include: PURE, isolate: false, ...patience } },
      {
        test: {
          name: 'real',
          include: ['test/**/*.test.ts'],
          exclude: [...configDefaults.exclude, ...PURE],
          ...patience,
        },
      },
    ],
  },
});
