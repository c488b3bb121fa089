import { expect, it } from 'vitest';
import { nearestTag } from '../../src/rules/tag.ts';

it.each([
  ['cor', 'core'],
  ['CROE', 'core'],
  ['wbe', 'web'],
  ['infra', 'infrastructure'],
  ['web-app', 'web'],
])('offers the nearest tag to %j', (typed, expected) => {
  expect(nearestTag(typed, ['infrastructure', 'web', 'docs', 'core'])).toBe(expected);
});

it('settles a tie the same way in whatever order the tags come', () => {
  expect([nearestTag('api', ['apx', 'apa']), nearestTag('api', ['apa', 'apx'])]).toEqual(['apa', 'apa']);
});

it('has nothing to offer in a channel without projects', () => {
  expect(nearestTag('core', [])).toBeNull();
});
