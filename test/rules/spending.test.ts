import { expect, it } from 'vitest';
import { exhausted, NOTHING, readBudget, spend } from '../../src/rules/spending.ts';

it.each([
  ['5usd', '5usd'],
  ['$5.50', '5.5usd'],
  [' 5 USD ', '5usd'],
  ['1,200 dollars', '1200usd'],
  ['2000000tokens', '2000000tokens'],
  ['2,000,000 Tokens', '2000000tokens'],
  ['1.5M tokens', '1500000tokens'],
  ['Off', null],
  ['5', undefined],
  ['5,50usd', undefined],
  ['2.000 tokens', undefined],
  ['-1usd', undefined],
  ['5eur', undefined],
  ['$5 tokens', undefined],
])('reads the budget %j as %j', (typed, budget) => expect(readBudget(typed)).toBe(budget));

it('prices tokens until the engine says what they cost, and then counts only that', () => {
  const streamed = spend(NOTHING, { inputTokens: 1_000_000, outputTokens: 100_000, costUsd: null });
  expect(exhausted('2usd', streamed)).toBe('$2.00, with $2.50 spent');
  const priced = spend(streamed, { inputTokens: 0, outputTokens: 0, costUsd: 1.25 });
  expect([exhausted('2usd', priced), exhausted('1000000tokens', priced)]).toEqual([
    null,
    '1,000,000 tokens, with 1,100,000 tokens spent',
  ]);
});
