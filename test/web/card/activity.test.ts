import { expect, it } from 'vitest';
import { appendActivity, KEPT } from '../../../src/web/card/activity.ts';

const thinking = (text) => ({ kind: 'thinking', text });
const tool = (text) => ({ kind: 'tool', text });

it('joins the pieces of a thought, and gives each tool a line', () => {
  expect(appendActivity([thinking('Rea')], [thinking('ding'), tool('ls'), tool('pwd')])).toEqual([
    thinking('Reading'),
    tool('ls'),
    tool('pwd'),
  ]);
});

it('keeps only the tail of a long session', () => {
  const tools = Array.from({ length: 500 }, (_, index) => tool(`step ${index}`));
  const lines = appendActivity([], [...tools, thinking('x'.repeat(50_000)), thinking('the end')]);
  expect(lines).toHaveLength(KEPT.lines);
  expect(lines.at(-1).text).toHaveLength(KEPT.characters);
  expect(lines.at(-1).text).toMatch(/the end$/);
});
