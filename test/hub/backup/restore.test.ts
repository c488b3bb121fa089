import { readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { failure } from '../../cli/support.ts';
import { addTarget, teamWithRepository } from '../../job/project.ts';
import { history } from '../../support/cluster.ts';
import { processesWith, signInOf, until } from '../../support/team.ts';

const channel = 'general';

it('restores all that a running hub had, in an era in which its nodes hold nothing', async ({
  onTestFinished,
}) => {
  const { team, computers } = await teamWithRepository(onTestFinished, 'build/laptop');
  const { api, owner, scratch } = team;
  const gate = path.join(scratch.dir, 'go');
  const deploys = await addTarget(team, computers[0], `until test -e ${gate}; do sleep 0.05; done`);
  onTestFinished(() => processesWith(gate).forEach((pid) => process.kill(pid, 'SIGKILL')));
  const bytes = Buffer.alloc(700_000, 'attached ');
  const { id: attachment } = await api.upload({ channel, name: 'build.log' }, bytes);
  const { task: done } = await api.call('post', {
    channel,
    text: `@build pasted\u2028${'long '.repeat(5000)}`,
    attachments: [attachment],
  });
  await team.reaches(done, 'done');
  await api.call('addSchedule', {
    channel,
    name: 'nightly',
    every: 'day',
    at: '9',
    zone: 'UTC',
    from: '2099-01-01',
    text: 'Tidy up',
  });
  await api.call('markRead', { channel });
  const { task: deploy } = await api.call('deploy', { channel, tag: 'core', target: 'staging' });
  const sleep = `sleep 3600.${process.pid}`;
  const running = await team.ask(`@build\n!milestone Half\n!first !sh ${sleep}`);
  await until('both to run', () => deploys().length > 0 && processesWith(sleep).length > 0);
  await team.reaches(running, ({ cards }) => cards[0].milestones.length > 0);

  const file = path.join(scratch.dir, 'muster.backup');
  await owner.json('backup', file);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(await owner.exec(['backup', file])).toMatchObject(failure(1, 'exists'));
  const readAll = async (client) => ({
    task: await client.call('task', { task: done }),
    texts: (await history(client))
      .filter(({ kind }) => kind === 'text')
      .map(({ id, text, attachments }) => [id, text, attachments]),
    schedules: await client.call('schedules', { channel }),
    unread:
      (await client.call('me', {})).channels[0].readUpTo >
      (await client.call('message', { message: `m${done.slice(1)}` })).order,
    found: (await client.call('search', { query: 'long' })).messages.map(({ id }) => id),
  });
  const before = await readAll(api);
  await api.call('post', { channel, text: 'After the backup' });
  await team.hub.end('SIGKILL');

  const restored = scratch.installation('restored');
  const whole = readFileSync(file);
  const lines = gunzipSync(whole).toString().split('\n');
  for (const [content, why] of [
    [whole.subarray(0, -100), 'not a whole backup'],
    [gzipSync(lines.toSpliced(5, 1).join('\n')), 'not a whole backup'],
    ['Some text', 'not a whole backup'],
    [gzipSync(lines.join('\n').replace('"format":1', '"format":2')), 'newer Muster'],
  ]) {
    writeFileSync(`${file}.bad`, content);
    expect(await restored.exec(['restore', `${file}.bad`])).toMatchObject(failure(1, why));
  }
  expect(await restored.json('restore', file)).toMatchObject({ account: team.handle, unfinished: 2 });
  expect(await restored.exec(['restore', file])).toMatchObject(failure(1, 'already holds a hub'));
  await restored.start('up', '--no-open', '--no-node').says(/Muster is ready/);

  // The old sign-in works at the old address, and so does the new one.
  expect(await readAll(api)).toEqual(before);
  const { url, person } = signInOf(restored);
  expect(
    bytes.equals(Buffer.from(await createClient({ url, token: person.token }).download({ attachment }))),
  ).toBe(true);
  await expect(api.request('GET', '/events', { after: 5 })).rejects.toThrow('restored from a backup');

  expect((await team.reaches(running, 'needs-input')).reason).toContain('restored from a backup');
  await team.reaches(deploy, 'needs-input');
  await until('the node to stop its session', () => processesWith(sleep).length === 0);
  writeFileSync(gate, '');
  await api.call('retry', { task: running });
  expect((await team.reaches(running, 'done')).cards[0].milestones).toContain('Half');
  await team.reaches(await team.ask('@build a new one'), 'done');
  expect(deploys()).toHaveLength(1);
  expect(await api.call('parked', {})).toEqual([]);
});
