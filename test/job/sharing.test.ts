// Several computers on one task, with real processes and one bare remote.

import { readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'vitest';
import { git } from '../support/repository.ts';
import { configure, createGate, processesWith, until } from '../support/team.ts';
import { teamWithRepository, useTeamWithRepository } from './project.ts';

const commit = (file) => `echo ${file} > ${file} && git add ${file} && git commit -qm "Add ${file}"`;
const filesOn = (remote, branch) => git(remote, 'ls-tree', '--name-only', branch).split('\n');

describe.concurrent('shares', () => {
  it('end up on one branch, although the lead is killed', async ({ expect, onTestFinished }) => {
    const { team, remote, computers } = await teamWithRepository(onTestFinished, 'one/a', 'two/a', 'three/a');
    await team.api.call('setChannel', { channel: 'general', leaseSeconds: 15 });
    const gate = createGate();
    const id = await team.ask(
      [
        '@one @two @three [core]',
        `!first !sh ${commit('lead')} && echo draft > draft`,
        `!first !share @two ¡sh test -e lead && test -e draft && ${commit('second')}`,
        `!first !share @three ¡sh ${gate.command}; ${commit('third')}`,
      ].join('\n'),
    );
    await team.reaches(id, ({ reason }) => /Waiting for the shares/.test(reason));
    await computers[0].node.end('SIGKILL');
    await gate.open();

    const task = await team.reaches(id, 'pr-open');
    expect(task.cards.slice(0, 4).map(({ role, state }) => [role, state])).toEqual([
      ['lead', 'handed-over'],
      ['lead', 'pr-open'],
      ['share', 'done'],
      ['share', 'done'],
    ]);
    expect(task.cards.slice(2, 4).map(({ agentName }) => agentName)).toEqual(['two/a', 'three/a']);
    expect(git(remote, 'branch', '--format=%(refname:short)').split('\n')).toEqual([
      'main',
      task.branch.name,
    ]);
    expect(filesOn(remote, task.branch.name)).toEqual(['README.md', 'draft', 'lead', 'second', 'third']);
    const subjects = git(remote, 'log', '--format=%s', task.branch.name).split('\n');
    expect(subjects.filter((subject) => subject.startsWith('Add ')).sort()).toEqual([
      'Add lead',
      'Add second',
      'Add third',
    ]);
    for (const { home, userHome } of computers.slice(1)) {
      await until('its files to go', () => readdirSync(path.join(home, 'node/sessions')).length === 0);
      expect(git(path.join(userHome, 'core'), 'branch', '--list', 'muster*')).toBe('');
    }
  });
});

describe.concurrent('shares between two', () => {
  const given = useTeamWithRepository('one/a', 'two/a');

  it.sequential('leave the slot of a waiting lead free, and it wakes ahead of new work', async ({
    expect,
  }) => {
    const { team, computers } = given;
    await configure(computers[0], { maxTasks: 1 });
    const led = await team.ask('@one @two [core]\n!share @two ¡sh sleep 601.0417');
    await team.reaches(led, ({ reason }) => /Waiting for the shares/.test(reason));
    const between = await team.ask('@one\n!sh sleep 602.0417');
    await team.reaches(between, 'working');
    const later = await team.ask('@one hello');
    await team.reaches(later, ({ reason }) => /limit of 1 task at once/.test(reason));

    await team.api.call('post', {
      channel: 'general',
      text: '!sh sleep 603.0417',
      replyTo: (await team.api.call('task', { task: led })).message,
    });
    await team.api.call('stop', { task: between });
    await until('the lead to wake', () => processesWith('sleep 603.0417').length > 0);
    expect((await team.api.call('task', { task: later })).state).toBe('waiting');

    await team.api.call('stop', { task: led });
    await team.reaches(later, 'done');
    await until('every process of its parts to end', () =>
      ['601', '602', '603'].every((each) => processesWith(`sleep ${each}.0417`).length === 0),
    );
  });

  it.sequential('are refused for a mention that was not made, and the engine is told', async ({ expect }) => {
    const { team } = given;
    const task = await team.reaches(await team.ask('@one @two [core]\n!share one more work'), 'done');
    expect(task.result).toBe('puppet: A share can go to @two, and not to one.');
    const { messages } = await team.api.call('messages', { channel: 'general' });
    expect(messages.at(-1).text).toBe('@two got no share of this task. one/a led it.');
  });
});

describe.concurrent('a hand-over', () => {
  const work = (mark) =>
    `@build [core]\n!first !sh ${commit('done')} && echo half > half && echo '*.log' > .gitignore && echo secret > run.log\n` +
    `!first !milestone Halfway\n!first !sh sleep ${mark}\n!sh git status --short; ls; git log --format=%s\n!echo`;

  it('at a clean stop goes on from the checkpoint, with the milestones and the steering', async ({
    expect,
    onTestFinished,
  }) => {
    const { team, remote, computers } = await teamWithRepository(
      onTestFinished,
      'build/laptop',
      'build/desktop',
    );
    const id = await team.ask(work('604.0417'));
    await until('the command', () => processesWith('sleep 604.0417').length > 0);
    await team.reply(id, '!history');
    expect(await computers[0].node.end('SIGTERM')).toBe(0);
    // The node has handed it back before it exits.
    expect((await team.api.call('task', { task: id })).cards[0].notes).toContain('Its node was stopped.');

    const task = await team.reaches(id, 'pr-open');
    expect(task.cards.slice(0, 2).map(({ agentName }) => agentName)).toEqual([
      'build/laptop',
      'build/desktop',
    ]);
    expect(task.result).toMatch(/An earlier session reached these milestones.*\n- Halfway/);
    expect(filesOn(remote, task.branch.name)).toEqual(['.gitignore', 'README.md', 'done', 'half']);
    expect(processesWith('sleep 604.0417')).toEqual([]);
  });

  it('sends no change to the hub when the owner has switched checkpoints off', async ({
    expect,
    onTestFinished,
  }) => {
    const { team, computers } = await teamWithRepository(onTestFinished, 'build/laptop', 'build/desktop');
    await computers[0].json('node', 'set', 'checkpoints', 'off');
    const id = await team.ask(work('605.0417'));
    await until('the command', () => processesWith('sleep 605.0417').length > 0);
    await computers[0].json('node', 'set', 'enabled', 'off');
    expect(await team.reaches(id, 'done')).toMatchObject({ branch: null });

    await computers[0].json('node', 'set', 'enabled', 'on');
    await team.reaches(id, ({ cards }) => /kept its commits/.test(cards[0].notes.join()));
    expect(filesOn(path.join(computers[0].userHome, 'core'), `muster/${id}`)).toContain('half');
  });
});
