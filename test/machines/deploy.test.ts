import { expect, it } from 'vitest';
import { FINISHED, SIGHT, sha, story } from '../support/story.ts';

const ASK = { type: 'deploy', target: 'staging' };
const starting = (digit) => ({ type: 'starting', commit: sha(digit) });

function team3() {
  const team = story('author/a', 'ops/a', 'ops/b');
  team.project('core');
  team.channel({ type: 'configure', settings: { notify: ['lead'] } });
  const [author, ops, spare] = ['author/a', 'ops/a', 'ops/b'].map(team.agent);
  ops.mayDeploy();
  spare.mayDeploy();
  const end = (task, state) =>
    author.act(`${task}-w1`, {
      type: 'saw',
      news: { ...SIGHT, state, mergedAs: state === 'merged' ? sha(5) : null },
    });
  return { team, author, ops, spare, end };
}

function running() {
  const given = team3();
  const task = given.team.deploy();
  const deploy = `${task}-d1`;
  given.ops.claim(deploy);
  given.ops.report(deploy, starting(1));
  return { ...given, task, deploy, tell: (event) => given.team.tell(`deploy.${deploy}`, event) };
}

it('waits for the merge, is handed to one that may, and ends the task', async () => {
  const { team, author, ops, end } = team3();
  const task = team.pullOpened('author/a', {}, ASK);
  const deploy = `${task}-d1`;
  expect(await team.task(task)).toMatchObject({
    actions: expect.arrayContaining(['cancel-deploy']),
    cards: [{}, {}, { role: 'deploy', state: 'waiting' }],
  });
  expect(ops.claim(deploy)).not.toBeNull();
  end(task, 'merged');
  expect(author.claim(deploy)).not.toBeNull();
  ops.claim(deploy);
  expect(team.state(`deploy.${deploy}`)).toEqual({ held: 'handedOff' });
  expect(await team.notices()).toEqual(['@owner @lead The deploy to staging was handed to ops/a.']);
  expect([ops.duty(deploy).commit, (await team.task(task)).state]).toEqual([sha(5), 'working']);
  ops.report(deploy, starting(5), FINISHED);
  expect((await team.task(task)).state).toBe('done');
  expect(team.context('channel.general').tasks).toEqual([]);
});

it('stays with the agent that asked, if that one may, and tells nobody', async () => {
  const { team, author, ops, end } = team3();
  author.mayDeploy();
  ops.mayDeploy('preferred');
  const task = team.pullOpened('author/a', {}, ASK);
  end(task, 'merged');
  expect(ops.claim(`${task}-d1`)).not.toBeNull();
  author.claim(`${task}-d1`);
  expect([team.state(`deploy.${task}-d1`), await team.notices()]).toEqual([{ held: 'preparing' }, []]);
});

it('mentions the admins while the notify list is empty', async () => {
  const { team, ops } = team3();
  team.channel({ type: 'configure', settings: { notify: [] } });
  team.channel({ type: 'add-admin', handle: 'second' });
  ops.claim(`${team.deploy()}-d1`);
  expect(await team.notices()).toEqual([expect.stringMatching(/^@owner @second The deploy/)]);
});

it.each([
  ['the pull request is closed', ({ end }, task) => end(task, 'closed')],
  [
    'a person cancels it',
    ({ team, end }, task) => [
      team.tell(`deploy.${task}-d1`, { type: 'cancel', reason: 'No.' }),
      end(task, 'merged'),
    ],
  ],
])('never runs when %s', async (_, act) => {
  const given = team3();
  const task = given.team.pullOpened('author/a', {}, ASK);
  act(given, task);
  expect(await given.team.task(task)).toMatchObject({ state: 'done', cards: [{}, {}, { state: 'stopped' }] });
  expect(given.ops.offers()).toEqual([]);
});

it('needs a person when nobody has both the target and the permission', async () => {
  const { team, ops, spare } = team3();
  team.role('core', 'ops/a', 'allowed', false);
  spare.hello({ targets: [] });
  const task = team.deploy();
  expect(await team.task(task)).toMatchObject({
    state: 'needs-input',
    reason: expect.stringMatching(/No agent both has that target and may deploy/),
    cards: [{ role: 'deploy' }],
  });
  ops.mayDeploy();
  team.press('retry', task);
  expect(ops.offers()).toEqual([`${task}-d2`]);
});

it('is taken from an agent that loses the permission before it starts, and not after', () => {
  const { team, ops, spare } = team3();
  const deploy = `${team.deploy()}-d1`;
  ops.claim(deploy);
  team.role('core', 'ops/a', 'allowed', false);
  expect(ops.report(deploy, starting(1))).toMatch(/not yours/);
  spare.claim(deploy);
  spare.report(deploy, starting(1));
  team.channel({ type: 'remove-from-roster', agent: spare.id });
  expect(spare.finish(deploy)).toBeNull();
});

it('needs a person when its command fails, and a retry is a new deploy', async () => {
  const { team, task, deploy, ops, spare } = running();
  ops.giveUp(deploy, 'fatal', 'The command ended with 3.');
  expect(await team.task(task)).toMatchObject({
    state: 'needs-input',
    reason: expect.stringContaining('ended with 3'),
  });
  expect([ops.offers(), spare.offers()]).toEqual([[], []]);
  team.press('retry', task);
  ops.claim(`${task}-d2`);
  ops.report(`${task}-d2`, starting(1), FINISHED);
  expect((await team.task(task)).state).toBe('done');
});

it.each([
  ['goes silent', ({ ops, deploy }) => ops.goSilent(deploy)],
  ['gives up', ({ ops, deploy }) => ops.giveUp(deploy, 'crashed')],
])(
  'is offered to nobody when its deployer %s in mid-run, and holds the target until it is released',
  async (_, lose) => {
    const given = running();
    const { team, task, deploy, spare, tell } = given;
    lose(given);
    const next = `${team.deploy()}-d1`;
    expect([spare.offers(), spare.claim(deploy)]).toEqual([[], expect.any(String)]);
    expect(await team.task(task)).toMatchObject({
      state: 'needs-input',
      reason: expect.stringMatching(/^Outcome unknown/),
      actions: expect.arrayContaining(['release']),
    });
    tell({ type: 'release', by: 'owner' });
    expect(spare.offers()).toEqual([next]);
  },
);

it('takes the outcome from a deployer that returns', async () => {
  const { team, task, deploy, ops } = running();
  ops.goSilent(deploy);
  ops.restart();
  ops.claim(deploy);
  expect(ops.duty(deploy).started).toBe(true);
  ops.finish(deploy);
  expect((await team.task(task)).state).toBe('done');
});

it('runs one at a time on a target, and each learns what went before', () => {
  const { team, deploy, ops, spare } = running();
  const [second, third] = [`${team.deploy()}-d1`, `${team.deploy()}-d1`];
  expect(spare.offers()).toEqual([]);
  ops.finish(deploy);
  expect(spare.offers()).toEqual([second]);
  spare.claim(second);
  expect(spare.duty(second).after).toBe(sha(1));
  spare.report(second, starting(2), FINISHED);
  ops.claim(third);
  ops.giveUp(third, 'needs-person');
  // A late repeat must not make the target forget the newer commit.
  team.tell('target.general~core~staging', { type: 'queue', deploy });
  expect(team.context('target.general~core~staging')).toMatchObject({ queue: [], last: sha(2) });
});

it('goes on through a stop of its task, unless that is forced', () => {
  const { team, task, deploy, ops, tell } = running();
  expect(tell({ type: 'cancel', reason: 'No.' })).toMatch(/has started/);
  team.press('stop', task);
  expect(ops.duty(deploy).halt).toBe(false);
  team.press('retry', task);
  team.tell(`task.${task}`, { type: 'stop', by: 'owner', force: true });
  expect(ops.duty(deploy).halt).toBe(true);
});

it('is stopped with its task before it starts, and comes back with a retry', () => {
  const { team, ops, end } = team3();
  const task = team.pullOpened('author/a', {}, ASK);
  team.press('stop', task);
  team.press('retry', task);
  end(task, 'merged');
  expect(ops.offers()).toEqual([`${task}-d2`]);
});

it('takes no place, so it starts in a full channel', () => {
  const { team, ops } = team3();
  for (let count = 0; count < 10; count++) team.ask('@author hello');
  expect(ops.claim(`${team.deploy()}-d1`)).toBeNull();
});

it('can still be ended by force after its task was stopped', () => {
  const { team, task, deploy, ops } = running();
  team.press('stop', task);
  team.tell(`task.${task}`, { type: 'stop', by: 'owner', force: true });
  expect(ops.duty(deploy).halt).toBe(true);
});

it.each([
  [false, ({ ops, deploy }) => ops.finish(deploy)],
  [true, ({ ops, deploy }) => ops.giveUp(deploy, 'fatal')],
])('tells the next one whether it failed: %s', (afterFailed, end) => {
  const given = running();
  end(given);
  const next = `${given.team.deploy()}-d1`;
  given.ops.claim(next);
  expect(given.ops.duty(next)).toMatchObject({ after: sha(1), afterFailed });
});
