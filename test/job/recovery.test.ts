// Real processes are killed and frozen in mid-task.

import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { createRepository, git, writeFiles } from '../support/repository.ts';
import { addPuppet, createGate, grant, processesWith, startTeam, until } from '../support/team.ts';
import { addRepository } from './project.ts';

/** A task in mid-command. Its folder has no git and is worked on in place, so the test can see it too. */
async function underWay(team, computer, tag) {
  const dir = writeFiles(path.join(team.scratch.dir, tag), {});
  await team.api.call('addProject', { channel: 'general', tag, dirs: [dir] });
  await grant(computer, dir);
  const wait = `until test -e ${dir}/go; do sleep 0.2; done`;
  const id = await team.ask(`@build [${tag}]\n!sh echo started >> starts; ${wait}; echo finished`);
  const folder = {
    starts: () => readFileSync(path.join(dir, 'starts'), 'utf8').trim().split('\n').length,
    sessions: () => processesWith(wait),
    go: () => writeFiles(dir, { go: '' }),
  };
  await team.reaches(id, 'working');
  await until('the command', folder.starts);
  return { folder, id };
}

async function expectOneResult(expect, team, id) {
  const task = await team.reaches(id, 'done');
  expect(task.cards).toHaveLength(1);
  const { messages } = await team.api.call('messages', { channel: 'general' });
  const since = messages.slice(messages.findIndex((message) => message.id === task.message));
  expect(since.map(({ kind }) => kind)).toEqual(['text', 'card']);
  expect((await team.api.call('channel', { channel: 'general' })).roster[0].load).toBe(0);
  return task;
}

describe.concurrent('after kill -9', () => {
  let team, computer;
  beforeAll(async () => {
    team = await startTeam({ node: false });
    computer = await team.addComputer('build', 'laptop');
  });
  afterAll(() => team?.close());

  it.sequential('of the hub, the result that came meanwhile arrives', async ({ expect }) => {
    const { folder, id } = await underWay(team, computer, 'result');
    await team.hub.end('SIGKILL');
    await until('the bus to follow', () => processesWith(`--config ${team.owner.home}`).length === 0);
    folder.go();
    const job = path.join(computer.home, 'node/sessions', `task.${id}`, 'job.json');
    await until('the result to be on disk', () => readFileSync(job, 'utf8').includes('"type": "finished"'));
    // It has to outlast the node too.
    await computer.node.end('SIGKILL');
    await team.restart();
    await computer.restart();
    expect((await expectOneResult(expect, team, id)).result).toBe('puppet: finished');
    expect(folder.starts()).toBe(1);
  });

  it.sequential('of the hub, the same session goes on and can be steered', async ({ expect }) => {
    const { folder, id } = await underWay(team, computer, 'hub');
    await team.hub.end('SIGKILL');
    await team.restart();
    await team.reply(id, '!sh echo steered');
    folder.go();
    expect((await team.reaches(id, 'done')).result).toBe('puppet: steered');
    expect(folder.starts()).toBe(1);
  });

  it.sequential('of the bus, it is started again and the same session goes on', async ({ expect }) => {
    const { folder, id } = await underWay(team, computer, 'bus');
    process.kill(Number(readFileSync(path.join(team.owner.home, 'hub/bus/server.pid'), 'utf8')), 'SIGKILL');
    folder.go();
    expect((await expectOneResult(expect, team, id)).result).toBe('puppet: finished');
    expect(folder.starts()).toBe(1);
    // A node that has reconnected hears of new work too.
    expect((await team.reaches(await team.ask('@build hello'), 'done')).result).toBe('puppet: done');
  });

  it.sequential('of the node, no process survives, and its session is resumed', async ({ expect }) => {
    const { folder, id } = await underWay(team, computer, 'node');
    await computer.node.end('SIGKILL');
    await until('the session to die with its node', () => folder.sessions().length === 0);
    await computer.restart();
    await expectOneResult(expect, team, id);
    expect(folder.starts()).toBe(1);
    await until('its files to go', () => readdirSync(path.join(computer.home, 'node/sessions')).length === 0);
    expect(await computer.json('node', 'status')).toMatchObject({ tasks: [], warnings: [] });
  });
});

describe.concurrent('after kill -9 of all of `muster up`', () => {
  it('the commits of the session are not lost', async ({ expect, onTestFinished }) => {
    const team = await startTeam({ prepare: addPuppet });
    onTestFinished(team.close);
    const checkout = createRepository(path.join(team.owner.userHome, 'core'));
    await team.owner.exec(['project', 'add', '--here'], { cwd: checkout });
    const id = await team.ask(
      '@agent [core]\n!sh echo a > a && git add a && git commit -qm "Add a" && echo b > b\n!milestone Halfway\n!sh sleep 600.0417',
    );
    await team.reaches(id, ({ cards }) => cards[0].milestones.includes('Halfway'));
    await until('the command', () => processesWith('sleep 600.0417').length > 0);
    await team.hub.end('SIGKILL');
    await team.restart();
    const task = await expectOneResult(expect, team, id);
    expect(processesWith('sleep 600.0417')).toEqual([]);
    expect(task.branch.place).toBe('local');
    expect(git(checkout, 'ls-tree', '--name-only', task.branch.name).split('\n')).toEqual([
      'README.md',
      'a',
      'b',
    ]);
  });
});

describe.concurrent('a frozen holder', () => {
  it('is replaced by the other computer of its account, and fenced when it wakes', async ({
    expect,
    onTestFinished,
  }) => {
    const team = await startTeam({ node: false });
    onTestFinished(team.close);
    const { remote, checkOut } = await addRepository(team);
    const computers = [await team.addComputer('build', 'laptop'), await team.addComputer('build', 'desktop')];
    for (const computer of computers) await checkOut(computer);
    const gate = createGate();
    const id = await team.ask(
      `@build [core]\n!sh pwd > by && git add by && git commit -qm Work && ${gate.command}`,
    );
    await gate.reached();
    const first = (await team.api.call('task', { task: id })).cards[0].agent;
    const [holder, other] = computers[0].agent === first ? computers : computers.toReversed();
    holder.node.child.kill('SIGSTOP');
    await gate.open();
    // Its successor comes the same way.
    await gate.open();

    const task = await team.reaches(id, 'pr-open');
    expect(task.cards.slice(0, 2)).toMatchObject([
      { agent: holder.agent, state: 'handed-over' },
      { agent: other.agent, state: 'pr-open' },
    ]);

    holder.node.child.kill('SIGCONT');
    const after = await team.reaches(id, ({ cards }) =>
      /kept its commits on the branch/.test(cards[0].notes.join()),
    );
    expect(git(path.join(holder.userHome, 'core'), 'show', `muster/${id}:by`)).toContain(holder.userHome);
    expect(git(remote, 'show', `muster/${id}:by`)).toContain(other.userHome);
    expect(after.cards[1]).toEqual(task.cards[1]);
  });

  it('just goes on when it returns before anyone else has the work', async ({ expect, onTestFinished }) => {
    const team = await startTeam({ node: false });
    onTestFinished(team.close);
    await team.api.call('setChannel', { channel: 'general', leaseSeconds: 15 });
    const computer = await team.addComputer('build', 'laptop');
    const { folder, id } = await underWay(team, computer, 'here');
    computer.node.child.kill('SIGSTOP');
    await team.reaches(id, ({ reason }) => /build\/laptop stopped answering/.test(reason));
    computer.node.child.kill('SIGCONT');
    await team.reaches(id, 'working');
    folder.go();
    expect((await expectOneResult(expect, team, id)).result).toBe('puppet: finished');
    expect(folder.starts()).toBe(1);
  });
});
