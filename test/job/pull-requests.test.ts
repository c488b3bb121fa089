// Pull requests on plain git, where a bare remote is all there is.

import { chmodSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'vitest';
import { commitFiles, git, writeFiles } from '../support/repository.ts';
import { configure, createGate, until } from '../support/team.ts';
import { teamWithRepository, useTeamWithRepository } from './project.ts';

const write = (file, text) => `echo ${text} > ${file} && git add ${file} && git commit -qm "Write ${file}"`;
const pushTo = ({ origin }, files) => [commitFiles(origin, files), git(origin, 'push', '--quiet')];

describe.concurrent('on plain git', () => {
  it('a failing check is fixed by the watcher, confirmed by the author, and merged', async ({
    expect,
    onTestFinished,
  }) => {
    const { team, remote, computers } = await teamWithRepository(onTestFinished, 'author/a', 'watcher/a');
    await configure(computers[1], { pullRequests: 'merge' });
    const check = `grep -q right answer || { echo "!onfix" '!sh echo right > answer && git commit -qam Mend'; exit 1; }`;
    await team.api.call('setProject', { channel: 'general', tag: 'core', check });
    const id = await team.ask(`@author [core]\n!sh ${write('answer', 'wrong')}`);

    const task = await team.reaches(id, 'done');
    expect(task.pullRequest).toMatchObject({ state: 'merged', branch: `muster/${id}`, base: 'main' });
    expect(task.cards.map(({ role, agentName, state }) => [role, agentName, state])).toEqual([
      ['lead', 'author/a', 'done'],
      ['watch', 'watcher/a', 'done'],
      ['watch', 'author/a', 'done'],
    ]);
    expect(task.cards[1].milestones.slice(0, 3)).toEqual([
      'The check command ended with 1',
      'Committed: Mend',
      'The check command passed',
    ]);
    expect(git(remote, 'show', 'main:answer')).toBe('right');
    expect((await team.api.call('diff', { task: id })).diff).toContain('+right');
    for (const { home } of computers) {
      await until('its files to go', () =>
        ['sessions', 'workspaces/tasks'].every(
          (dir) => readdirSync(path.join(home, 'node', dir)).length === 0,
        ),
      );
    }
  });

  it("one agent's pull request waits, a second agent watches it when it joins, and an admin merges", async ({
    expect,
    onTestFinished,
  }) => {
    const given = await teamWithRepository(onTestFinished, 'author/a');
    const { team, remote, addComputer } = given;
    const id = await team.ask(
      `@author [core]\n!sh ${write('README.md', 'ours')}\n!onfix !sh echo both > README.md && git commit -qam Resolve`,
    );
    await team.reaches(
      id,
      ({ state, reason }) => state === 'pr-open' && reason === 'Review waits for a person or another agent.',
    );
    pushTo(given, { 'README.md': 'theirs\n' });
    const refused = await team.owner.exec(['task', 'merge', id]);
    expect([refused.code, refused.stderr]).toEqual([
      1,
      expect.stringMatching(/It was not merged.*conflict/i),
    ]);

    await addComputer('watcher/a');
    await team.reaches(id, ({ reason }) => /no checks ran/.test(reason));
    expect((await team.reply(id, '!sh echo more >> README.md')).steers).toBe(id);
    await team.reaches(id, ({ reason, cards }) => /no checks ran/.test(reason) && cards.length === 4);
    expect((await team.owner.exec(['task', 'merge', id])).code).toBe(0);
    expect(await team.reaches(id, 'done')).toMatchObject({ pullRequest: { state: 'merged' } });
    expect(git(remote, 'show', 'main:README.md')).toBe('both\nmore');
  });
});

describe.concurrent('on plain git, with no watcher', () => {
  const given = useTeamWithRepository('author/a');

  it.sequential("the author's node sees a merge by hand, and a deleted branch", async ({ expect }) => {
    const { team, origin } = given;
    const ids = [
      await team.ask(`@author [core]\n!sh ${write('a', 'a')}`),
      await team.ask(`@author [core]\n!sh ${write('b', 'b')}`),
    ];
    const [merged, deleted] = await Promise.all(ids.map((id) => team.reaches(id, 'pr-open')));
    const member = await team.addPerson('member');
    await team.api.call('invite', { handle: 'member', admin: true, channels: ['general'] });
    const { stderr } = await member.exec(['task', 'merge', merged.id]);
    expect(stderr).toContain(merged.pullRequest.commands);

    // A commit from elsewhere makes the stored diff misleading.
    expect((await team.api.call('diff', { task: deleted.id })).diff).toContain('+b');
    git(origin, 'fetch', '--quiet');
    git(origin, 'switch', '--quiet', deleted.pullRequest.branch);
    pushTo({ origin }, { c: 'c' });
    await team.reaches(deleted.id, ({ pullRequest }) => pullRequest.head !== deleted.pullRequest.head);
    await expect(team.api.call('diff', { task: deleted.id })).rejects.toThrow(/has moved on/);

    for (const command of merged.pullRequest.commands.split(' && '))
      git(origin, ...command.split(' ').slice(1));
    git(origin, 'push', '--quiet', 'origin', `:${deleted.pullRequest.branch}`);
    expect((await team.reaches(merged.id, 'done')).pullRequest.state).toBe('merged');
    expect(await team.reaches(deleted.id, 'done')).toMatchObject({
      reason: expect.stringMatching(/closed without being merged.*deleted/),
      pullRequest: { state: 'closed' },
    });
  });

  it.sequential('a refused push loses nothing, and a retry opens the pull request without a second session', async ({
    expect,
  }) => {
    const { team, remote, computers } = given;
    const hook = path.join(remote, 'hooks/pre-receive');
    writeFiles(remote, { 'hooks/pre-receive': '#!/bin/sh\necho closed for the night >&2; exit 1\n' });
    chmodSync(hook, 0o755);
    const id = await team.ask(`@author [core]\n!sh ${write('d', 'd')}`);
    expect((await team.reaches(id, 'needs-input')).reason).toMatch(/Not pushed.*git -C/s);
    expect(git(path.join(computers[0].userHome, 'core'), 'show', `muster/${id}:d`)).toBe('d');

    rmSync(hook);
    await team.api.call('retry', { task: id });
    expect((await team.reaches(id, 'pr-open')).cards[0].usage.inputTokens).toBe(10);
    expect(git(remote, 'show', `muster/${id}:d`)).toBe('d');
  });

  it.sequential('changes that the session discards go nowhere', async ({ expect }) => {
    const { team, remote } = given;
    const branches = git(remote, 'branch');
    const task = await team.reaches(
      await team.ask(`@author [core]\n!sh ${write('e', 'e')}\n!tool discard_changes`),
      'done',
    );
    expect([task.pullRequest, git(remote, 'branch')]).toEqual([null, branches]);

    // What a reply asks for afterwards is kept.
    const gate = createGate();
    const id = await team.ask(`@author [core]\n!tool discard_changes\n!sh ${gate.command}`);
    await gate.reached();
    await team.reply(id, `!sh ${write('b', 'b')}`);
    await gate.open();
    await team.reaches(id, 'pr-open');
  });
});
