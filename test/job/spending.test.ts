// Budgets and caps, with two real hubs and a real node.

import path from 'node:path';
import { expect, it } from 'vitest';
import { DAY } from '../../src/protocol/limits.ts';
import { failure } from '../cli/support.ts';
import { startBus, startClusterHub } from '../support/cluster.ts';
import { createScratch, until } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { addPuppet } from '../support/team.ts';

const channel = 'general';
/** An ACP agent reports the total of its session. */
const costs = (amount) =>
  `!update ${JSON.stringify({ sessionUpdate: 'usage_update', used: 1, size: 2, cost: { amount, currency: 'USD' } })}`;

it('holds a cap, a budget across two hubs and a restart, and a budget of the computer', async ({
  onTestFinished,
}) => {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const bus = await startBus();
  const hubs = [];
  for (const name of ['first', 'second'])
    hubs.push(await startClusterHub(scratch, { urls: [bus.server.url], keys: bus.keys }, name));
  const laptop = scratch.installation('laptop');
  /** All run at a noon in UTC, so that no day ends in the middle of the test. */
  const noon = Math.ceil(Date.now() / DAY) * DAY + DAY / 2 - Date.now();
  const shiftClocks = (shift) => {
    const script = `const now = Date.now; Date.now = () => now() + ${shift};`;
    for (const { env } of [...hubs, laptop])
      env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(script)}`;
  };
  const restartHubs = () =>
    Promise.all(hubs.map(async (hub) => (await hub.running.end('SIGKILL'), hub.restart())));
  shiftClocks(noon);
  await restartHubs();
  const [{ api, json, exec }] = hubs;
  const { agent } = await laptop.json(
    'join',
    (await api.call('invite', { handle: 'build', machine: true })).link,
    '--name',
    'laptop',
    '--serve',
  );
  await Promise.all([
    addPuppet(laptop),
    laptop.json('node', 'grant', createRepository(path.join(laptop.userHome, 'core'))),
  ]);
  let node = laptop.start('node', 'start');
  await api.call('addToRoster', { channel, agent });
  await api.call('addProject', { channel, tag: 'core', dirs: ['~/core'] });
  const ask = (text, hub = hubs[0]) => hub.api.call('post', { channel, text: `@build ${text}` });
  const reaches = (task, fits) =>
    until('the task', async () => [await api.call('task', { task })].find(fits));

  expect(await exec(['channel', 'set', channel, 'budget', '5'])).toMatchObject(failure(2, 'with its unit'));
  expect(await json('channel', 'set', channel, 'task-cap', '$1.20')).toMatchObject({ taskCap: '1.2usd' });
  await api.call('setChannel', { channel, budget: '4 USD' });
  const { task, message } = await ask(`[core]\n!sh echo half > draft\n${costs(2.5)}\n!sh sleep 600`);
  expect((await reaches(task, ({ state }) => state === 'needs-input')).reason).toContain(
    'its cap of $1.20, with $2.50 spent',
  );
  await api.call('post', { channel, replyTo: message, text: `Go on\n${costs(3.5)}\n!sh cat draft` });
  const done = await reaches(task, ({ state }) => state === 'done');
  expect([done.result, done.cards[0].usage.costUsd]).toEqual(['puppet: half', 3.5]);
  expect(await json('usage', '--by', 'agent')).toMatchObject([
    { channel, project: 'core', agentName: 'build/laptop', costUsd: 3.5 },
  ]);

  await reaches((await ask(`talk\n${costs(0.75)}`, hubs[1])).task, ({ state }) => state === 'done');
  await restartHubs();
  for (const hub of hubs)
    expect((await ask('more', hub)).refused).toContain('daily budget of $4.00, with $4.25 spent');
  expect((await exec(['usage', '--by', 'project'])).stdout).toMatch(
    /\[core\] .*\$3\.50 +█+\n.*talk only .*\$0\.75 +█+\nin all .*\$4\.25/,
  );

  await api.call('setChannel', { channel, budget: null });
  await node.end();
  await laptop.json('node', 'set', 'budget', '4usd');
  node = laptop.start('node', 'start');
  const waiting = (await ask('more')).task;
  await reaches(waiting, ({ reason }) => /daily budget of \$4\.00/.test(reason));

  await api.call('setChannel', { channel, budget: '4usd' });
  await node.end();
  shiftClocks(noon + DAY);
  await restartHubs();
  laptop.start('node', 'start');
  for (const each of [waiting, (await ask('the next day')).task])
    await reaches(each, ({ state }) => state === 'done');
});
