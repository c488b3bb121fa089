import { expect, it } from 'vitest';
import { forecast } from '../../../src/web/composer/forecast.ts';
import { channel, task } from '../resources.ts';

it.each([
  ['hello @owner', 'Chat message', null],
  ['`@build` is its name', 'Chat message', null],
  ['@Build [CORE] fix it', 'Starts a task for @build in core', null],
  ['@anyone [core@opus] fix it', 'Starts a task for @anyone in core with opus', null],
  ['@build [ideas] think', 'Starts a task for @build in ideas, talk only', null],
  ['@build hello', 'Starts a task for @build, talk only', 'Type [ to name a project'],
  ['@build [cor] go', 'Starts a task for @build, talk only', 'There is no project cor: did you mean core?'],
  [
    '@build [core@codex]',
    'Starts a task for @build in core with codex',
    'No profile codex: uses the default',
  ],
  ['@ci [core] go', 'Starts a task for @ci in core', 'It will wait until the agent is ready'],
  ['@build/desktop go', 'Starts no task', 'No agent on the roster answers to @build/desktop'],
])('says of "%s": %s', (text, summary, caveat) => {
  expect(forecast(text, channel(), null)).toMatchObject({ summary, caveat });
});

it.each([
  ['working', 'shorter, please', 'steer'],
  ['working', '@build shorter, please', 'steer'],
  ['working', '@owner look at this', 'chat'],
  ['working', '@ci check this', 'task'],
  ['done', 'thanks', 'chat'],
  ['done', '@build once more', 'task'],
])('takes a reply to a %s card, "%s", for %s', (state, text, type) => {
  expect(forecast(text, channel(), task(state)).type).toBe(type);
});

it('says that a channel that is off starts nothing', () => {
  expect(forecast('@build go', channel({ enabled: false }), null).type).toBe('refused');
});

it('counts every agent that a task was asked of as its own', () => {
  expect(forecast('@ci hurry', channel(), task('working', '@anyone fix it')).type).toBe('steer');
});
