import { expect, it } from 'vitest';
import { complete, completionAt } from '../../../src/web/composer/completion.ts';
import { channel } from '../resources.ts';

// `|` marks the caret.
const at = (typed) => completionAt(typed.replace('|', ''), typed.indexOf('|'), channel());

it.each([
  ['@|', ['build', 'ci', 'anyone', 'owner']],
  ['**@BU|', ['build', 'build/laptop']],
  ['请@lap|', ['build/laptop']],
  ['@build [|', ['core', 'site', 'ideas']],
  ['@build[ S|', ['site']],
  ['[core@|', ['claude', 'opus']],
  ['[ @ o|', ['opus']],
  ['mail owner@b|', undefined],
  ['items[|', undefined],
  ['@nobody|', undefined],
  ['@build |', undefined],
])('offers for %s: %j', (typed, names) => {
  expect(at(typed)?.choices.map(({ name }) => name)).toEqual(names);
});

it('shows the health of each agent', () => {
  expect(at('@c|').choices[0].condition.label).toBe('Offline');
});

it.each([
  ['@bu|', '@build |'],
  ['@b|ui fix it', '@build |fix it'],
  ['@build [c|', '@build [core] |'],
  ['[c|] fix it', '[core] |fix it'],
  ['[s|@opus]', '[site|@opus]'],
  ['[core@o|]', '[core@opus] |'],
])('completes %s to %s', (typed, expected) => {
  const completion = at(typed);
  const { text, caret } = complete(typed.replace('|', ''), completion, completion.choices[0]);
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(expected);
});
