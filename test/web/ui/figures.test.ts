import { expect, it } from 'vitest';
import { cost, counted, duration } from '../../../src/web/ui/figures.ts';

it('writes times, counts and costs briefly', () => {
  expect([-3000, 59_600, 3_725_000].map(duration)).toEqual(['0s', '1m 0s', '1h 2m']);
  expect([1, 19_240].map((count) => counted(count, 'token'))).toEqual(['1 token', '19.2K tokens']);
  expect([0.002, 1.456].map(cost)).toEqual(['<$0.01', '$1.46']);
});
