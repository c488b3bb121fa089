// Limits and schedules, with two real hubs on one bus.

import { afterEach, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../src/protocol/limits.ts';
import { failure } from '../cli/support.ts';
import { history, startBus, startClusterHub } from '../support/cluster.ts';
import { createScratch, until } from '../support/processes.ts';

const channel = 'general';
let scratch;
afterEach(() => scratch.close());

/** Their channel has one agent, which is offline, so tasks wait. */
async function twoHubs() {
  scratch = createScratch();
  const { server, keys } = await startBus();
  const first = await startClusterHub(scratch, { urls: [server.url], keys }, 'first');
  const second = await startClusterHub(scratch, { urls: [server.url], keys }, 'second');
  const { link } = await first.api.call('invite', { handle: 'build', machine: true });
  const { agent } = await scratch.installation('laptop').json('join', link, '--name', 'laptop', '--serve');
  await first.api.call('addToRoster', { channel, agent });
  return [first, second];
}

it('accepts ten of 30 mentions at once, and refuses twenty with the reason', async () => {
  const hubs = await twoHubs();
  const posted = await Promise.all(
    Array.from({ length: 30 }, (_, index) =>
      hubs[index % 2].api.call('post', { channel, text: `@build job ${index}` }),
    ),
  );
  expect(posted.filter(({ task }) => task)).toHaveLength(10);
  expect(posted.flatMap(({ refused }) => refused ?? [])).toEqual(
    Array(20).fill(expect.stringContaining('limit of 10 tasks at once')),
  );
  const kinds = await until('every answer to show', async () => {
    const all = await history(hubs[0].api);
    return all.length >= 60 && all.map(({ kind }) => kind);
  });
  expect(['text', 'card', 'notice'].map((kind) => kinds.filter((each) => each === kind).length)).toEqual([
    30, 10, 20,
  ]);

  const { stdout } = await hubs[1].exec(['doctor']);
  expect(stdout).toMatch(
    /✗ +channel +#general: This channel is at its limit of 10[^]+build\/laptop is offline[^]+! +task +t\w+ is waiting/,
  );
});

it('fires a run once, also after 59 minutes of outage, and announces it as missed after 61', async () => {
  const hubs = await twoHubs();
  const [{ json, exec, api }] = hubs;
  const add = (name, at, ...more) => [
    'schedule',
    'add',
    channel,
    name,
    '--every',
    'day',
    '--at',
    at,
    '--zone',
    'europe/istanbul',
    ...more,
    'Tidy up',
  ];
  const from = new Date(Date.now() + 3 * DAY).toISOString().slice(0, 10);
  const due = Date.parse(`${from}T06:00Z`);
  expect(await json(...add('nine', '9am', '--from', from, '--agent', '@Build'))).toMatchObject({
    at: '09:00',
    zone: 'Europe/Istanbul',
    agents: ['build'],
    next: [0, 1, 2, 3, 4].map((days) => new Date(due + days * DAY).toISOString()),
  });
  expect(await exec(add('late', '25:00'))).toMatchObject(failure(2, 'such as 09:00'));
  expect(await exec(add('twice', '9:00', '--at', '17:00'))).toMatchObject(failure(2, 'Give it once'));
  const typed = (text) =>
    api.call('addSchedule', {
      channel,
      name: 'typed',
      every: 'day',
      at: '9',
      zone: 'UTC',
      from: '2099-01-01',
      text,
    });
  await expect(typed('[nowhere] Tidy up')).rejects.toThrow('no project [nowhere]');
  expect(await typed('@Build/laptop tidy up')).toMatchObject({ agents: ['build/laptop'] });
  await api.call('removeSchedule', { channel, name: 'typed' });
  expect(await exec(add('lost', '9:00', '--project', 'nowhere'))).toMatchObject(
    failure(1, 'no project [nowhere]'),
  );

  async function restartAt(time: number) {
    await Promise.all(hubs.map(({ running }) => running.end('SIGKILL')));
    const shift = `const now = Date.now; Date.now = () => now() + ${time - Date.now()};`;
    for (const { env } of hubs)
      env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(shift)}`;
    await Promise.all(hubs.map((hub) => hub.restart()));
  }
  const runs = (count) =>
    until(`${count} runs`, async () => {
      const [schedule] = await api.call('schedules', { channel });
      return schedule.runs.length >= count && schedule.runs;
    });

  await restartAt(due + 59 * MINUTE - 15_000);
  const [{ task }] = await runs(1);
  await until(
    'its card',
    async () => (await api.call('task', { task })).reason === 'build/laptop is offline.',
  );

  await restartAt(due + DAY + 61 * MINUTE);
  expect(await runs(2)).toMatchObject([{ task: null, skipped: expect.stringContaining('missed') }, { task }]);
  expect(
    (await history(api)).filter(({ text }) => /nine skipped its run of .* 09:00 Europe\/Istanbul/.test(text)),
  ).toHaveLength(1);
  expect((await api.call('tasks', {})).tasks).toMatchObject([{ id: task, schedule: 'nine' }]);

  expect(await json('schedule', 'pause', channel, 'nine')).toMatchObject({ paused: true, next: [] });
  const [one, other] = await Promise.all(
    hubs.map((hub) => hub.api.call('runSchedule', { channel, name: 'nine', key: 'once' })),
  );
  expect(other).toEqual(one);
  await json('schedule', 'set', channel, 'nine', '--every', '2weeks', '--on', 'Fri', '--at', '17.30');
  const { next, text } = await json('schedule', 'resume', channel, 'nine');
  expect([
    text,
    new Date(next[0]).getUTCDay(),
    next[0].slice(11, 16),
    Date.parse(next[1]) - Date.parse(next[0]),
  ]).toEqual(['Tidy up', 5, '14:30', 14 * DAY]);
  expect(await json('schedule', 'remove', channel, 'nine')).toEqual([]);
  expect((await api.call('tasks', {})).tasks).toMatchObject([
    { id: one.task, state: 'waiting' },
    { id: task, state: 'stopped' },
  ]);
});
