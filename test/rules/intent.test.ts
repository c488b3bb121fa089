import { expect, it } from 'vitest';
import { agentsOfWork } from '../../src/rules/intent.ts';
import { readMessage } from '../../src/rules/mentions.ts';

it.each([
  ['@anyone', [], ['build/desk', 'build/laptop', 'docs/desk']],
  ['@anyone', ['docs/desk'], ['docs/desk']],
  ['@build', ['build/laptop'], ['build/laptop']],
  ['@build @docs', ['build/laptop'], ['build/laptop', 'docs/desk']],
])('counts, of work for %s with the cards of %j, %j as its agents', (text, onCards, expected) => {
  const candidates = ['build/desk', 'build/laptop', 'docs/desk'];
  expect(agentsOfWork({ onCards, named: readMessage(text).mentions, candidates })).toEqual(expected);
});
