import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { builtFile } from '../../src/system/installation.ts';
import { createRepository } from '../support/repository.ts';
import { addPuppet, startTeam, type Team } from '../support/team.ts';
import { failure, printed } from './support.ts';

let team: Team;
let owner: Team['owner'];
let checkout: string;

beforeAll(async () => {
  team = await startTeam({ prepare: addPuppet });
  ({ owner } = team);
  checkout = createRepository(path.join(owner.userHome, 'core'));
  await owner.json('node', 'grant', checkout);
  await owner.json('project', 'add', 'general', 'core', '--dir', checkout);
});
afterAll(() => team?.close());

const lastMessage = async () =>
  (await team.api.call('messages', { channel: 'general', limit: 1 })).messages[0];

describe('say and log', () => {
  it('posts what is typed or piped, also a list that starts with a dash', async () => {
    const posted = await owner.json('say', '#General', '- one\n- two');
    expect(posted).toMatchObject({ task: null, refused: null });
    await owner.exec(['say', 'general', '-', '--reply-to', posted.message], { input: '\uFEFFé\r\n修复\r\n' });
    expect(await owner.json('log', 'general', '--limit', '2')).toMatchObject([
      { id: posted.message, author: team.handle, text: '- one\n- two' },
      { text: 'é\n修复', replyTo: posted.message },
    ]);
  });

  it('refuses an empty or huge text, and an unknown channel', async () => {
    const before = await lastMessage();
    expect(await owner.exec(['say', 'general', '-'], { input: Buffer.from('café', 'latin1') })).toMatchObject(
      failure(1, 'not UTF-8'),
    );
    expect(await owner.exec(['say', 'general', '-'])).toMatchObject(failure(1, 'cannot be empty'));
    const input = 'x'.repeat(1_000_000);
    expect(await owner.exec(['say', 'general', '-'], { input })).toMatchObject(failure(1, '64 KiB'));
    expect(await owner.exec(['say', 'nowhere', 'hello'])).toMatchObject(failure(1, '#nowhere'));
    expect(await lastMessage()).toEqual(before);
  });

  it('exits 1 for a refused task, and still gives the message', async () => {
    await team.api.call('createChannel', { name: 'off' });
    const { code, stdout, stderr } = await owner.exec(['say', 'off', '@agent hello', '--json']);
    expect({ code, stderr }).toEqual(failure(1, 'switched off'));
    expect(JSON.parse(stdout)).toMatchObject({
      message: expect.any(String),
      task: null,
      refused: stderr.trim(),
    });
  });

  it("keeps a message's control characters off the terminal, and in JSON", async () => {
    const text = 'a\x1b[2J\x1b]0;title\x07\x9b\x08z';
    await team.api.call('post', { channel: 'general', text });
    expect(await printed(owner, 'log', 'general', '-n', '1')).toMatch(/^\P{Cc}+\n {2}a\P{Cc}*z\n$/u);
    const json = await printed(owner, 'log', 'general', '-n', '1', '--json');
    expect(json).toMatch(/^\P{Cc}+\n$/u);
    expect(JSON.parse(json)[0].text).toBe(text);
  });

  it('colours a terminal, unless NO_COLOR is set', () => {
    const command = `'${process.execPath}' '${builtFile('muster.js')}' log general -n 1`;
    const onTerminal = (env: object) =>
      spawnSync('script', ['-qec', command, '/dev/null'], {
        env: { ...owner.env, TERM: 'xterm', ...env },
      }).stdout.toString();
    expect(onTerminal({})).toContain(`\x1b[1m${team.handle}`);
    expect(onTerminal({ NO_COLOR: '1' })).toMatch(new RegExp(`^${team.handle} [^\x1b]+$`));
  });
});

describe('tasks', () => {
  it('waits for a task, with milestones aside, and gives a patch that applies', async () => {
    const text = '@agent [core] !milestone Halfway\n' + String.raw`!sh printf 'a\r\n\033b\n' > new.txt`;
    const { code, stdout, stderr } = await owner.exec(['say', 'general', text, '--wait', '--json']);
    expect(code, stderr).toBe(0);
    expect(stderr.match(/Halfway/g)).toHaveLength(1);
    const task = JSON.parse(stdout);
    expect(task).toMatchObject({ state: 'done', project: 'core', cards: [{ role: 'lead' }] });
    expect(await owner.json('task', 'show', task.id.toUpperCase())).toEqual(task);
    expect(await printed(owner, 'task', 'show', task.id)).toMatch(
      /state +done[^]+new\.txt \+2 -0[^]+✓ Halfway/,
    );

    execFileSync('git', ['apply'], {
      cwd: checkout,
      input: await printed(owner, 'task', 'diff', task.id),
      stdio: 'pipe',
    });
    expect(readFileSync(path.join(checkout, 'new.txt'), 'utf8')).toBe('a\r\n\x1bb\n');
  });

  it('steers by the id of a task, ends a wait with 1 when it is stopped, and retries it', async () => {
    const waiting = owner.start('say', 'general', '@agent !hang', '--wait');
    const [, id] = await waiting.says(/started task (\w+)/);
    expect(await owner.json('say', 'general', 'go on', '--reply-to', id)).toMatchObject({ steers: id });
    expect(await owner.json('task', 'stop', id)).toMatchObject({ id, state: 'stopped' });
    expect(await waiting.exited).toBe(1);
    expect(waiting.output()).toContain('The task was stopped');
    expect((await owner.json('task', 'retry', id)).state).toMatch(/waiting|planning|working/);
    expect(await printed(owner, 'task', 'stop', id)).toContain('stopped');
  });

  it('runs a task again in a project', async () => {
    const { id } = await team.reaches(await team.ask('@agent hello'), 'done');
    expect(await owner.json('task', 'rerun', id, '[Core]', '--wait')).toMatchObject({
      project: 'core',
      state: 'done',
    });
  });

  it('widens a task whose agent is offline', async () => {
    const absent = await team.addComputer('absent', 'laptop', () => {});
    await absent.node.end();
    const id = await team.ask('@absent hello');
    await team.reaches(id, ({ actions }) => actions.includes('widen'));
    await owner.json('task', 'widen', id);
    expect((await team.reaches(id, 'done')).cards[0].agentName).toMatch(/^agent\//);
  });

  it('lists finished tasks too, newest first', async () => {
    const older = await team.reaches(await team.ask('@agent first'), 'done');
    const newer = await team.reaches(await team.ask('@agent second'), 'done');
    expect(await owner.json('task', 'list', '--limit', '2')).toEqual([newer, older]);
    expect(await printed(owner, 'task', 'list', 'general')).toMatch(
      new RegExp(`${older.id} +done .* @agent first\n`),
    );
  });

  it('explains an id that names no task', async () => {
    expect(await owner.exec(['task', 'show', '12'])).toMatchObject(failure(1, 'muster task list'));
    expect(await owner.exec(['task', 'stop', 't0123456789abcd'])).toMatchObject(failure(1, 'no task'));
  });
});

it('follows a task and a channel across a crash of the hub, with no message twice', async () => {
  await owner.json('node', 'set', 'enabled', 'off');
  const following = owner.start('log', 'general', '--follow', '--json', '--limit', '1');
  await following.says(/"id"/);
  const waiting = owner.start('say', 'general', '@agent !milestone Afterwards', '--wait');
  await waiting.says(/waiting/);

  await team.hub.end('SIGKILL');
  await waiting.says(/does not answer/);
  expect(await owner.exec(['say', 'general', 'hello'])).toMatchObject(failure(1, 'Is `muster up` running?'));
  await team.restart();
  await owner.json('node', 'set', 'enabled', 'on');

  expect(await waiting.exited).toBe(0);
  expect(waiting.output()).toMatch(/The hub is back[^]+✓ Afterwards/);
  await following.says(/"milestones":\["Afterwards"\].*"endedAt":".*\n/);
  const lines = following
    .output()
    .match(/^\{.*\}$/gm)
    .map((line) => JSON.parse(line));
  expect(new Set(lines.map(({ id, revision }) => `${id} ${revision}`)).size).toBe(lines.length);
});
