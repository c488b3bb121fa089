import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, it } from 'vitest';
import { git } from '../support/repository.ts';
import { processesWith, until } from '../support/team.ts';
import { addTarget, teamWithRepository } from './project.ts';

/** An admin's deploy whose command has begun, and holds until `go`. */
async function underWay(onTestFinished) {
  const { team, remote, computers } = await teamWithRepository(onTestFinished, 'ops/a');
  await team.api.call('setChannel', { channel: 'general', leaseSeconds: 15 });
  const gate = path.join(team.scratch.dir, 'go');
  const wait = `until test -e ${gate}; do sleep 0.2; done`;
  const runs = await addTarget(team, computers[0], wait);
  onTestFinished(() => processesWith(wait).forEach((pid) => process.kill(pid, 'SIGKILL')));
  const { task } = await team.owner.json('deploy', 'general', 'core', 'staging');
  await until('the command', () => runs().length > 0);
  return {
    team,
    remote,
    ops: computers[0],
    task,
    runs,
    processes: () => processesWith(wait),
    go: () => writeFileSync(gate, ''),
  };
}

describe.concurrent('a deploy', () => {
  it('outlives its node, is unknown meanwhile, and is reported once', async ({ expect, onTestFinished }) => {
    const { team, remote, ops, task, runs, go } = await underWay(onTestFinished);
    await ops.node.end('SIGKILL');
    expect((await team.reaches(task, 'needs-input')).reason).toMatch(/^Outcome unknown/);
    go();
    await ops.restart();
    expect((await team.reaches(task, 'done')).cards).toMatchObject([
      { role: 'deploy', agent: ops.agent, state: 'done' },
    ]);
    expect(runs()).toEqual([`${git(remote, 'rev-parse', 'main')} the-key-to-staging`]);
  });

  it('that died with its computer is never run again, and holds the target until it is released', async ({
    expect,
    onTestFinished,
  }) => {
    const { team, ops, task, runs, processes, go } = await underWay(onTestFinished);
    await ops.node.end('SIGKILL');
    for (const pid of new Set([...processesWith(`${ops.home}/node/sessions`), ...processes()]))
      process.kill(pid, 'SIGKILL');
    await ops.restart();
    await team.reaches(task, ({ reason }) => reason?.startsWith('Outcome unknown'));
    go();
    const next = (await team.owner.json('deploy', 'general', 'core', 'staging')).task;
    await team.reaches(next, ({ reason }) => /earlier deploy/.test(reason));
    expect(runs()).toHaveLength(1);
    await team.owner.json('task', 'release', task);
    await team.reaches(next, 'done');
    expect(runs()).toHaveLength(2);
  });

  it('is ended by a stop only with force', async ({ expect, onTestFinished }) => {
    const { team, task, processes } = await underWay(onTestFinished);
    expect(await team.owner.exec(['task', 'stop', task])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--force'),
    });
    await expect(team.api.call('stop', { task })).rejects.toThrow(/is running/);
    expect(processes()).not.toEqual([]);
    await team.owner.json('task', 'stop', task, '--force');
    await team.reaches(task, ({ cards }) => /was ended by a person/.test(cards[0].reason));
    expect(processes()).toEqual([]);
  });

  it('that fails needs a person, shows no secret, and keeps it from sessions', async ({
    expect,
    onTestFinished,
  }) => {
    const { team, computers } = await teamWithRepository(onTestFinished, 'ops/a');
    await addTarget(team, computers[0], 'exit 3');
    const id = await team.ask(
      '@ops [core]\n!sh env\n!tool request_deploy {"target":"live"}\n!tool request_deploy {"target":"Staging"}',
    );
    const task = await team.reaches(id, 'needs-input');
    expect(task.reason).toMatch(/The command ended with 3\.\nusing \[secret\]/);
    expect(task.result).toContain('There is no target live. There are: staging.');
    expect(task.result).not.toContain('DEPLOY_KEY');
  });
});
