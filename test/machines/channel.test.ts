import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CHANNEL, story } from '../support/story.ts';

it('starts switched off, and can be set up that way', () => {
  const team = story();
  team.tell('channel.new', { type: 'create', by: 'owner' });
  expect(team.tell('channel.new', { type: 'add-project', project: { tag: 'core' } })).toBeNull();
  expect(team.state('channel.new')).toBe('off');
  expect(team.tell('channel.new', { type: 'create', by: 'member' })).toMatch(/already exists/);
});

it.each([
  [
    'the channel is off',
    (team) => team.channel({ type: 'switch', enabled: false }),
    '@build',
    /switched off/,
  ],
  [
    'the agent is not on the roster',
    () => {},
    '@other',
    /other is not on this channel's roster, which has build\/laptop/,
  ],
  ['that computer is unknown', () => {}, '@build/desktop', /build\/desktop is not on this channel's roster/],
  [
    'the agent waits for an admin',
    (team) => team.agent('other/desk'),
    '@other',
    /muster roster add general other\/desk/,
  ],
  [
    'ten tasks are under way',
    (team) => Array.from({ length: 10 }, () => team.ask('@build')),
    '@build',
    /limit of 10 tasks/,
  ],
  [
    'the sender drives an agent',
    (team) => team.agent('owner/own'),
    '@build',
    /owner drives an agent.*enrol --account/,
  ],
])('answers a mention with the reason when %s', async (_, prepare, text, reason) => {
  const team = story('build/laptop');
  prepare(team);
  const task = team.ask(text);
  expect(await team.notices()).toEqual([expect.stringMatching(reason)]);
  expect(team.agent('build/laptop').offers()).not.toContain(task);
});

it('makes one task and one card of a mention that comes three times, also after its end', async () => {
  const team = story('build/laptop');
  const mention = team.mention('@build hello');
  team.channel(mention);
  team.channel(mention);
  const [task] = team.agent('build/laptop').offers();
  team.agent('build/laptop').claim(task);
  team.agent('build/laptop').finish(task);
  team.channel(mention);
  expect(await team.messages()).toMatchObject([{ kind: 'card', task: { state: 'done' } }]);
  expect(team.placesTaken()).toBe(0);
});

it('does not start a refused mention when it comes again', () => {
  const team = story('build/laptop');
  const mention = team.mention('@build hello');
  team.channel({ type: 'switch', enabled: false });
  team.channel(mention);
  team.channel({ type: 'switch', enabled: true });
  team.channel(mention);
  expect([team.agent('build/laptop').offers(), team.placesTaken()]).toEqual([[], 0]);
});

it('starts nothing that waits while it is off, and lets running work go on', () => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  const running = team.started('@build one', 'build/laptop');
  const waiting = team.ask('@build two');
  team.channel({ type: 'switch', enabled: false });
  expect(laptop.claim(waiting)).not.toBeNull();
  expect(laptop.finish(running)).toBeNull();
  team.channel({ type: 'switch', enabled: true });
  expect(laptop.claim(waiting)).toBeNull();
});

it.each([
  ['@build', [true, true, false]],
  ['@build/desktop', [false, true, false]],
  ['@anyone', [true, true, true]],
])('offers %s to those that it names', (text, offered) => {
  const names = ['build/laptop', 'build/desktop', 'other/desk'];
  const team = story(...names);
  team.ask(text);
  expect(names.map((name) => team.agent(name).offers().length === 1)).toEqual(offered);
});

it.each([
  [
    'has no engine',
    { unable: 'It has no usable engine.' },
    'build/laptop cannot work: It has no usable engine.',
  ],
  ['lacks a tool', { tools: [] }, 'build/laptop lacks ffmpeg.'],
])('does not offer work to an agent that %s', async (_, advert, reason) => {
  const team = story('build/laptop');
  const laptop = team.agent('build/laptop');
  team.project('video', { needs: ['ffmpeg'] });
  laptop.hello({ tools: ['ffmpeg'], ...advert });
  const task = team.ask('@build [video] cut');
  expect([laptop.offers(), (await team.task(task)).reason]).toEqual([[], reason]);
  laptop.hello({ tools: ['ffmpeg'], unable: null });
  expect(laptop.offers()).toEqual([task]);
});

it('gives a task with an unknown tag no files, and names the nearest project', async () => {
  const team = story('build/laptop');
  team.project('core');
  team.project('website');
  const { project, cards } = await team.task(team.ask('@build [cor] hello'));
  expect(project).toBeNull();
  expect(cards[0].notes).toEqual([
    expect.stringMatching(/no files/),
    'This channel has no project [cor]. The nearest is [core].',
  ]);
});

it('adds to the roster only an agent that serves it', () => {
  const team = story();
  const agent = team.agent('build/laptop');
  agent.hello({ serves: [] });
  expect(team.channel({ type: 'add-to-roster', agent: agent.id })).toMatch(/does not serve/);
  agent.hello({ serves: ['general'] });
  expect(agent.wanted().channels).toMatchObject([{ name: 'general', onRoster: false }]);
  expect(team.channel({ type: 'add-to-roster', agent: agent.id })).toBeNull();
  expect(agent.wanted().channels).toMatchObject([{ name: 'general', onRoster: true }]);
});

it.each([
  [{ dirs: ['src'] }, /starts with \/ or ~/],
  [{ repo: 'https://example.com/a.git', dirs: ['/etc'] }, /paths inside it/],
  [{ repo: 'https://example.com/a.git', dirs: ['a/../../b'] }, /paths inside it/],
])('refuses the folders %j', (fields, reason) => {
  expect(story().project('core', fields)).toMatch(reason);
});

it('ends up the same however letters are reordered and repeated', () => {
  const move = fc.record({ kind: fc.nat(7), pick: fc.nat(1000) });
  fc.assert(
    fc.property(fc.array(move, { minLength: 30, maxLength: 120 }), (moves) => {
      const team = story('build/laptop');
      const laptop = team.agent('build/laptop');
      const tasks = Array.from({ length: 8 }, () => team.ask('@build hello'));
      const seen = [];
      team.holdPost();
      for (const { kind, pick } of moves) {
        const task = tasks[pick % tasks.length];
        if (kind === 0)
          team.post.push({ to: CHANNEL, from: 'account.owner', event: team.mention('@build hello') });
        else if (kind === 1) team.press('stop', task);
        else if (kind === 2) team.press('retry', task);
        else if (kind === 3) (pick % 2 ? laptop.leave : laptop.restart)();
        else if (kind === 4 && seen.length > 0) team.deliver(seen[pick % seen.length]);
        else if (team.post.length > 0)
          team.deliver(seen[seen.push(...team.post.splice(pick % team.post.length, 1)) - 1]);
        expect(team.placesTaken()).toBeLessThanOrEqual(10);
      }
      laptop.restart();
      while (team.post.length > 0) team.deliver(team.post.pop());

      const all = [...new Set(team.records.map(({ actor }) => actor))].filter((actor) =>
        actor.startsWith('task.'),
      );
      const unfinished = all.filter((actor) => team.context(actor).status.need !== 'ended');
      expect(
        team
          .context(CHANNEL)
          .tasks.map(({ id }) => `task.${id}`)
          .sort(),
      ).toEqual(unfinished.sort());
      expect(laptop.offers()).toHaveLength(Math.min(10, unfinished.length));
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('keeps an agent blocked from the open tasks of a project that is removed', () => {
  const team = story('build/laptop');
  team.project('core');
  team.role('core', 'build/laptop', 'blocked');
  const task = team.ask('@build [core] hello');
  team.channel({ type: 'remove-project', tag: 'core' });
  expect(team.agent('build/laptop').claim(task)).toMatch(/not on offer/);
});
