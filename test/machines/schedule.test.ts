import { expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/protocol/limits.ts';
import { CHANNEL, story } from '../support/story.ts';

/** The first run is due in an hour. */
function scheduled(fields = {}, ...roster: string[]) {
  const team = story('build/laptop', ...roster);
  team.project('core');
  const schedule = team.schedule('nightly', fields);
  const runs = () => team.runs(schedule);
  return {
    team,
    schedule,
    runs,
    laptop: team.agent('build/laptop'),
    lastTask: async () => (await runs())[0].task,
  };
}

it('makes a task at its time, whose card names the schedule and is steered like any other', async () => {
  const { team, laptop, runs, lastTask } = scheduled({ project: 'core' });
  team.advance(HOUR - 1);
  expect(await runs()).toEqual([]);
  team.advance(1);
  const task = await lastTask();
  laptop.claim(task);
  team.steer(task, 'Leave the lock file.');
  expect(laptop.grant(task)).toMatchObject({
    brief: { text: 'Tidy up' },
    steering: [{ text: 'Leave the lock file.' }],
  });
  expect(await team.task(task)).toMatchObject({
    schedule: 'nightly',
    requester: null,
    project: 'core',
    cards: [{ notes: ['A run of the schedule nightly.'] }],
  });
  expect(await team.notices()).toEqual(['The schedule nightly asks:\nTidy up']);
});

it('has one of its named agents take each run, with no shares', async () => {
  const addressed = ['build', 'docs'].map((account) => ({ account, name: null }));
  const { team, laptop, lastTask } = scheduled({ addressed }, 'docs/desk', 'other/desk');
  team.advance(HOUR);
  const task = await lastTask();
  expect(['docs/desk', 'other/desk'].map((name) => team.agent(name).offers())).toEqual([[task], []]);
  laptop.claim(task);
  expect(laptop.grant(task).sharable).toEqual([]);
});

it('runs after 59 minutes of outage, and is announced as missed after 61', async () => {
  const [late, missed] = [scheduled(), scheduled()];
  late.team.outage(HOUR + 59 * MINUTE);
  expect(late.laptop.offers()).toEqual([await late.lastTask()]);
  missed.team.outage(HOUR + 61 * MINUTE);
  expect(missed.laptop.offers()).toEqual([]);
  expect(await missed.team.notices()).toEqual([
    expect.stringMatching(/skipped its run of 2027-01-04 10:00 UTC. It was missed/),
  ]);
  missed.team.advance(DAY);
  expect(missed.laptop.offers()).toHaveLength(1);
});

it('accounts for every run of a long outage, and still runs the one that is not late', async () => {
  const { team, runs } = scheduled();
  team.outage(HOUR + 3 * DAY + MINUTE);
  expect((await runs()).map(({ task }) => task !== null)).toEqual([true, false, false, false]);
  expect((await team.notices())[0]).toMatch(
    /skipped 3 runs, from 2027-01-04 10:00 UTC to 2027-01-06 10:00 UTC/,
  );
});

it('is skipped if the outage comes between its firing and its channel', async () => {
  const { team, runs } = scheduled();
  team.holdPost();
  team.advance(HOUR);
  team.outage(61 * MINUTE);
  while (team.post.length > 0) team.deliver(team.post.shift());
  expect(await runs()).toMatchObject([{ task: null, skipped: 'It was more than an hour late.' }]);
});

it('fires once, however many hubs see its timer and however often its letters come', async () => {
  const { team, laptop, runs } = scheduled();
  for (const day of [0, 1]) {
    const [timer] = team.views.timersDue(Infinity).filter(({ to }) => to.startsWith('schedule.'));
    const before = team.records.length;
    team.advance(day === 0 ? HOUR : DAY);
    team.tell(timer.to, timer.event, 'clock');
    for (const { actor, sends } of team.records.slice(before))
      for (const { to, event } of sends) team.tell(to, event, actor);
    expect(laptop.offers()).toHaveLength(1);
  }
  expect(await runs()).toHaveLength(2);
  expect(team.placesTaken()).toBe(1);
});

it('skips a run while the previous one is at work, and says so', async () => {
  const { team, laptop, runs, lastTask } = scheduled();
  team.advance(HOUR);
  const first = await lastTask();
  laptop.claim(first);
  team.advance(DAY);
  expect((await team.notices()).at(-1)).toContain(`Its previous run, ${first}, is still at work.`);
  laptop.giveUp(first, 'needs-person');
  team.advance(DAY);
  expect((await runs()).map(({ task }) => task !== null)).toEqual([true, false, true]);
});

it('waits with no agent online, until the next run takes its place', async () => {
  const { team, laptop, lastTask } = scheduled();
  laptop.leave();
  team.advance(HOUR);
  const first = await lastTask();
  expect(await team.task(first)).toMatchObject({ state: 'waiting', reason: 'build/laptop is offline.' });
  team.advance(DAY);
  const second = await lastTask();
  expect(await team.task(first)).toMatchObject({
    state: 'stopped',
    reason: expect.stringContaining('taken its place'),
  });
  expect((await team.task(second)).cards[0].notes).toContain(
    `It replaces the run ${first}, which never started.`,
  );
  laptop.hello();
  expect(laptop.offers()).toEqual([second]);
});

it('leaves a waiting run alone until one that replaces it is let in', async () => {
  const { team, laptop, lastTask } = scheduled();
  laptop.leave();
  team.advance(HOUR);
  const first = await lastTask();
  team.channel({ type: 'switch', enabled: false });
  team.advance(2 * DAY);
  expect((await team.task(first)).state).toBe('waiting');
  team.channel({ type: 'switch', enabled: true });
  team.advance(DAY);
  expect((await team.task(first)).state).toBe('stopped');
  laptop.hello();
  expect(laptop.offers()).toEqual([await lastTask()]);
});

it('is not held up by a previous run that has lost its agent for good', async () => {
  const { team, laptop, lastTask } = scheduled();
  team.advance(HOUR);
  laptop.claim(await lastTask());
  laptop.giveUp(await lastTask(), 'withdrawn');
  laptop.leave();
  team.advance(DAY);
  expect(await lastTask()).not.toBeNull();
});

it('gives a replaced run its place in a full channel', async () => {
  const { team, schedule, runs } = scheduled();
  team.tell(schedule, { type: 'run', key: 'first' });
  for (let asked = 0; asked < 9; asked++) team.ask('@build hello');
  team.holdPost();
  team.tell(schedule, { type: 'run', key: 'second' });
  // The news that the first has ended comes last.
  while (team.post.length > 0)
    team.deliver(
      team.post.splice(
        Math.max(
          0,
          team.post.findIndex(({ event }) => event.type !== 'task-status'),
        ),
        1,
      )[0],
    );
  expect((await runs())[0].skipped).toBeNull();
  expect(team.placesTaken()).toBe(10);
});

it.each([
  ['the switch', (team) => team.channel({ type: 'switch', enabled: false }), /switched off/],
  [
    'the limit',
    (team) => Array.from({ length: 10 }, () => team.started('@build hello', 'build/laptop')),
    /limit of 10 tasks/,
  ],
  [
    'a removed project',
    (team) => team.channel({ type: 'remove-project', tag: 'core' }),
    /no project \[core\] any more/,
  ],
])('tells the channel of a run that %s refuses', async (_, prepare, reason) => {
  const { team, runs } = scheduled({ project: 'core' });
  prepare(team);
  team.advance(HOUR);
  expect(await runs()).toMatchObject([{ task: null, skipped: expect.stringMatching(reason) }]);
  expect((await team.notices()).at(-1)).toMatch(/^The schedule nightly skipped a run\. /);
});

it('pauses, runs now once for each key, resumes from then on, and ends when removed', async () => {
  const { team, laptop, schedule, runs, lastTask } = scheduled();
  team.tell(schedule, { type: 'pause' });
  team.advance(2 * DAY);
  for (const key of ['once', 'once']) team.tell(schedule, { type: 'run', key });
  expect(await runs()).toHaveLength(1);
  laptop.claim(await lastTask());
  laptop.finish(await lastTask());
  team.tell(schedule, { type: 'resume' });
  team.advance(HOUR);
  expect(await runs()).toMatchObject([
    { due: '2027-01-06T10:00:00.000Z' },
    { due: '2027-01-06T09:00:00.000Z' },
  ]);
  team.channel({ type: 'remove-schedule', id: schedule.split('.')[1] });
  team.advance(DAY);
  expect(await runs()).toHaveLength(2);
});

it('mentions the notify list when a run fails, since nobody asked for it', async () => {
  const { team, laptop, lastTask } = scheduled();
  team.channel({ type: 'configure', settings: { notify: ['oncall'] } });
  laptop.giveUp(team.started('@build hello', 'build/laptop'), 'fatal');
  team.advance(HOUR);
  laptop.claim(await lastTask());
  laptop.giveUp(await lastTask(), 'fatal', 'No such model.');
  const alerts = (await team.messages()).filter(({ mentions }) => mentions.length > 0);
  expect(alerts).toMatchObject([{ text: '@oncall This task failed. No such model.', mentions: ['oncall'] }]);
});

it('allows 20 in a channel, each with a name of its own', () => {
  const { team } = scheduled();
  expect(() => team.schedule('nightly')).toThrow(/already has a schedule nightly/);
  for (let number = 2; number <= 20; number++) team.schedule(`job-${number}`);
  expect(() => team.schedule('more')).toThrow(/at most 20 schedules/);
  expect(team.context(CHANNEL).schedules).toHaveLength(20);
});
