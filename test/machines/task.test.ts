import { expect, it } from 'vitest';
import { DAY, HOUR } from '../../src/protocol/limits.ts';
import { story } from '../support/story.ts';

it('goes from planning to working to done, and gives its place back', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.ask('@build hello');
  const states = [(await team.task(task)).state];
  for (const move of [
    () => laptop.claim(task),
    () => laptop.report(task, { type: 'working' }),
    () => laptop.finish(task),
  ]) {
    expect(team.placesTaken()).toBe(1);
    move();
    states.push((await team.task(task)).state);
  }
  expect(states).toEqual(['waiting', 'planning', 'working', 'done']);
  expect(team.context('channel.general').tasks).toEqual([]);
});

it('waits for an agent that is offline, and is offered on its return', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  laptop.leave();
  const task = team.ask('@build hello');
  expect(await team.task(task)).toMatchObject({ state: 'waiting', reason: 'build/laptop is offline.' });
  laptop.restart();
  expect(laptop.offers()).toEqual([task]);
});

it('gives its place back after an hour, says so, and still starts later', async () => {
  const team = story('build/laptop');
  team.channel({ type: 'configure', settings: { notify: ['admin'] } });
  const laptop = team.agent('build/laptop');
  laptop.leave();
  const task = team.ask('@build hello');
  team.advance(HOUR - 1);
  expect([team.placesTaken(), await team.notices()]).toEqual([1, []]);
  team.advance(1);
  expect([team.placesTaken(), await team.notices()]).toEqual([
    0,
    [expect.stringMatching(/^@owner @admin This task has waited an hour/)],
  ]);
  laptop.restart();
  expect(laptop.claim(task)).toBeNull();
  expect(team.placesTaken()).toBe(1);
});

it('takes no place while its only agent declines, and gets one when that agent asks', () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.ask('@build hello');
  laptop.decline(task, 'The folder is missing.');
  team.advance(2 * HOUR);
  expect([team.placesTaken(), laptop.offers()]).toEqual([0, [task]]);
  laptop.claim(task);
  laptop.claim(task);
  expect([team.placesTaken(), laptop.grant(task).epoch]).toEqual([1, 1]);
});

it('lets a laptop that slept for hours go on in the same epoch', () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build hello', 'build/laptop');
  laptop.leave();
  laptop.goSilent(task);
  team.advance(9 * HOUR);
  expect(team.placesTaken()).toBe(0);
  laptop.hello();
  laptop.claim(task);
  expect(laptop.grant(task)).toMatchObject({ epoch: 1, lapsed: false });
});

it.each([
  ['an agent', (team) => (team.agent('build/laptop').leave(), team.ask('@build hello'))],
  [
    'a person',
    (team) => {
      const task = team.started('@build hello', 'build/laptop');
      team.agent('build/laptop').giveUp(task, 'needs-person');
      return task;
    },
  ],
])('is stopped, with notice, after waiting 7 days for %s', async (_, begin) => {
  const team = story('build/laptop');
  const task = begin(team);
  team.advance(7 * DAY - 1);
  expect((await team.task(task)).state).not.toBe('stopped');
  team.advance(1);
  expect((await team.task(task)).state).toBe('stopped');
  expect((await team.notices()).at(-1)).toBe('@owner This task was stopped after waiting for 7 days.');
});

it('takes no place while it needs a person, and goes on with their reply', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build hello', 'build/laptop');
  laptop.giveUp(task, 'needs-person', 'The commit holds a secret.');
  expect(await team.notices()).toEqual(['@owner This task needs a person. The commit holds a secret.']);
  expect(team.placesTaken()).toBe(0);
  team.steer(task, 'Take it out');
  laptop.claim(task);
  expect(laptop.grant(task).steering).toMatchObject([{ text: 'Take it out' }]);
  expect(await team.task(task)).toMatchObject({ state: 'planning', reason: null });
});

it('ends its lease on a stop, and can be retried', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build hello', 'build/laptop');
  expect(team.press('stop', task)).toBeNull();
  expect(team.press('stop', task)).toBeNull();
  expect(await team.task(task)).toMatchObject({
    state: 'stopped',
    reason: 'Stopped by member.',
    actions: ['retry', 'rerun'],
  });
  expect(laptop.finish(task)).toMatch(/not yours/);
  team.press('retry', task);
  laptop.claim(task);
  laptop.finish(task);
  expect(team.press('stop', task)).toMatch(/already ended/);
  expect(team.press('retry', task)).toMatch(/is done/);
});

it('waits for a place when it is retried in a full channel', async () => {
  const team = story('build/laptop');
  const task = team.ask('@build first');
  team.press('stop', task);
  const others = Array.from({ length: 10 }, () => team.ask('@build more'));
  team.press('retry', task);
  expect((await team.task(task)).reason).toMatch(/one of this channel's 10 places/);
  expect(team.agent('build/laptop').offers()).not.toContain(task);
  team.press('stop', others[0]);
  expect(team.agent('build/laptop').offers()).toContain(task);
  expect(team.placesTaken()).toBe(10);
});

it('gives a turn to a reply that crossed with its result, once', async () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build hello', 'build/laptop');
  laptop.finish(task);
  const reply = team.steer(task, 'One more thing');
  laptop.claim(task);
  laptop.report(task, { type: 'steered', upTo: 1 });
  laptop.finish(task, { result: 'That too.' });
  team.tell(`task.${task}`, reply);
  expect(await team.task(task)).toMatchObject({
    state: 'done',
    result: 'That too.',
    cards: [{ agent: laptop.id }],
  });
});

it('offers to widen only while an agent that was not asked for could take it', async () => {
  const team = story('build/laptop', 'other/desk');
  team.agent('build/laptop').leave();
  const task = team.ask('@build hello');
  expect(team.agent('other/desk').offers()).toEqual([]);
  expect((await team.task(task)).actions).toContain('widen');
  team.agent('other/desk').leave();
  expect((await team.task(task)).actions).not.toContain('widen');
  team.agent('other/desk').restart();
  team.press('widen', task);
  expect(team.agent('other/desk').claim(task)).toBeNull();
  expect(team.press('widen', task)).toMatch(/Only a task that waits/);
});

it('keeps the instructions and folders that it started with', () => {
  const team = story('build/laptop');
  team.channel({ type: 'configure', settings: { instruction: 'Old rule' } });
  team.project('core', { prefix: 'Old prefix', suffix: 'Old suffix' });
  const task = team.ask('@build [core] hello');
  team.channel({ type: 'configure', settings: { instruction: 'New rule' } });
  team.channel({ type: 'set-project', project: { tag: 'core', prefix: 'New prefix', dirs: ['/elsewhere'] } });
  team.agent('build/laptop').claim(task);
  expect(team.agent('build/laptop').grant(task)).toMatchObject({
    brief: {
      instruction: 'Old rule',
      prefix: 'Old prefix',
      text: '@build [core] hello',
      suffix: 'Old suffix',
    },
    project: { dirs: ['~/core'] },
  });
});

it('has its checkpoint deleted when it ends, and uses a new shelf when retried', () => {
  const team = story('build/laptop');
  team.project('core');
  const laptop = team.agent('build/laptop');
  const task = team.started('@build [core] hello', 'build/laptop');
  const { shelf } = laptop.grant(task);
  laptop.report(task, { type: 'checkpoint', bundle: { owner: `${shelf}.a`, chunks: [] } });
  team.press('stop', task);
  expect(team.purged).toEqual([shelf]);
  team.press('retry', task);
  laptop.claim(task);
  expect(laptop.grant(task).checkpoint).toBeNull();
  expect(laptop.grant(task).shelf).not.toBe(shelf);
});

it('says once that it waits, and is stopped after 7 days, when its agent never answers an offer', async () => {
  const team = story('build/laptop');
  const task = team.ask('@build hello');
  team.advance(7 * DAY);
  expect([(await team.task(task)).state, (await team.notices()).length]).toEqual(['stopped', 2]);
});

it('is offered first, at a retry, to the agent that had it', () => {
  const team = story('build/laptop', 'build/desktop');
  const task = team.started('@build hello', 'build/desktop');
  team.agent('build/desktop').giveUp(task, 'needs-person');
  team.press('retry', task);
  expect([team.agent('build/laptop').offers(), team.agent('build/desktop').offers()]).toEqual([[], [task]]);
});

it('gives each of very many cards a place in the channel that no later message needs', () => {
  const team = story('build/laptop', 'build/desktop');
  const task = team.ask('@build hello');
  for (let grants = 0; grants < 20; grants++) {
    if (grants === 10) team.press('retry', task);
    team.advance(5000);
    const agent = team.agent(grants % 2 ? 'build/laptop' : 'build/desktop');
    agent.claim(task);
    agent.giveUp(task, 'withdrawn');
  }
  const cards = team.views.history('general', undefined, 100).filter(({ kind }) => kind === 'card');
  expect(cards).toHaveLength(20);
  expect(cards.filter(({ place }) => place % 16 > 1)).toEqual([]);
});
