import { expect, it } from 'vitest';
import { forecast, withProspects } from '../../../src/web/composer/forecast.ts';
import { card, channel, task } from '../resources.ts';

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

it('puts first those who can take a task, and says when it will wait or be refused', () => {
  const agents = [
    { name: 'ci/rack', obstacle: 'is offline' },
    { name: 'build/laptop', obstacle: null },
  ];
  const says = (text, refused = null) =>
    withProspects(forecast(text, channel(), null), {
      sender: null,
      refused,
      projects: [{ tag: 'core', agents }],
    });
  expect(says('@anyone [core] go')).toMatchObject({ caveat: null, work: { takers: agents.toReversed() } });
  expect(says('@ci [core] go').caveat).toBe('It will wait for an agent');
  expect(says('@ci [core] go', 'Ten tasks run.')).toMatchObject({
    type: 'refused',
    caveat: 'Ten tasks run.',
  });
});

it('says that a channel that is off starts nothing', () => {
  expect(forecast('@build go', channel({ enabled: false }), null).type).toBe('refused');
});

it("counts as a task's own the agents on its cards, those that it named, and until it is taken all who may", () => {
  const typeOf = (asked) => forecast('@ci hurry', channel(), asked).type;
  const untaken = [card('', 'waiting', { agentName: null })];
  expect(typeOf(task('working', 'anyone'))).toBe('task');
  expect(typeOf(task('working', 'build', 'ci'))).toBe('steer');
  expect(typeOf({ ...task('waiting', 'anyone'), cards: untaken })).toBe('steer');
  expect(typeOf({ ...task('waiting', 'build'), cards: untaken })).toBe('task');
});

it.each([
  ['@build again', 'Starts a task for @build in core, going on from this one'],
  ['@build [typo] again', 'Starts a task for @build in core, going on from this one'],
  ['@build [site] again', 'Starts a task for @build in site'],
])('says of the reply "%s" to a finished task: %s', (text, summary) => {
  expect(forecast(text, channel(), task('done')).summary).toBe(summary);
});

it('sends a reply to the watcher while the pull request is open, and to nobody while deploying', () => {
  const says = (text, state, cards, index = 0) =>
    forecast(text, channel(), { ...task(state), cards }, cards[index]);
  const open = [card('', 'pr-open'), card('w1', 'needs-input'), card('d1', 'waiting')];
  expect(says('rename it', 'needs-input', open).summary).toBe("Steers the pull request's watcher");
  expect(says('@ci rename it', 'pr-open', open, 1).type).toBe('steer');
  expect(says('@build rename it', 'pr-open', open).type).toBe('task');

  const unheard = { type: 'chat', caveat: 'A deploy takes no steering' };
  expect(says('wait', 'pr-open', open, 2)).toMatchObject(unheard);
  expect(says('wait', 'working', [card('', 'working', { endedAt: 'then' })])).toMatchObject(unheard);
  expect(says('wait', 'needs-input', [card('', 'needs-input'), card('d1', 'failed')])).toMatchObject(unheard);
  expect(says('wait', 'working', [card('', 'working'), card('d1', 'waiting')]).type).toBe('steer');
  expect(says('more', 'working', [card('', 'working'), card('s1', 'done')], 1).type).toBe('chat');
});
