import { expect, it } from 'vitest';
import { afterSending, attemptAt, EMPTY } from '../../../src/web/composer/draft.ts';

const attempt = { text: 'hello', replyTo: 'card', files: [], key: 'first' };
const draft = { text: 'hello', replyTo: 'card', files: [], attempt };

it('resends the same message under the same key, and a changed one under a new key', () => {
  expect(attemptAt(draft, 'second').key).toBe('first');
  expect(attemptAt({ ...draft, text: 'hello!' }, 'second').key).toBe('second');
  expect(attemptAt({ ...draft, replyTo: null }, 'second').key).toBe('second');
});

it('clears what was sent, and keeps what was typed meanwhile', () => {
  expect(afterSending(draft, attempt)).toEqual(EMPTY);
  expect(afterSending({ ...draft, text: 'helloand now' }, attempt).text).toBe('and now');
  expect(afterSending({ ...draft, text: 'other' }, attempt).text).toBe('other');
});
