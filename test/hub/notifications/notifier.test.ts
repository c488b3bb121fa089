import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, it } from 'vitest';
import { createClient } from '../../../src/client/client.ts';
import { failure } from '../../cli/support.ts';
import { startBus, startClusterHub } from '../../support/cluster.ts';
import { bareAgent } from '../../support/line.ts';
import { createScratch, until } from '../../support/processes.ts';
import { signInOf } from '../../support/team.ts';

const channel = 'general';

it('tells a URL of a scheduled task that failed: signed, again after a 500, and once with two hubs', async ({
  onTestFinished,
}) => {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await readText(request) });
    response.writeHead(received.length === 1 ? 500 : 204).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${receiver.address().port}`;
  const scratch = createScratch();
  onTestFinished(() => scratch.close().finally(() => receiver.close()));
  const { server, keys } = await startBus();
  const start = (name, env) =>
    startClusterHub(
      { installation: () => scratch.installation(name, env) },
      { urls: [server.url], keys },
      name,
    );

  const strict = await start('strict');
  const set = (hub, url) => hub.exec(['channel', 'set', channel, 'notify-url', url]);
  for (const url of [`http://${host}/hook`, `https://${host.replace('127.0.0.1', 'localhost')}`])
    expect(await set(strict, url)).toMatchObject(failure(1, 'not a public address'));
  expect(await set(strict, 'ftp://example.com')).toMatchObject(failure(1, 'https://'));
  await strict.running.end();

  const hub = await start('first', { MUSTER_NOTIFY_HOSTS: host });
  const second = await start('second', { MUSTER_NOTIFY_HOSTS: host });
  const { api } = hub;
  const [, secret] = /signed with (\S+)/.exec((await set(hub, `http://${host}/hook`)).stdout);
  const agent = await bareAgent({ api, url: signInOf(hub).url }, 'build');
  onTestFinished(agent.close);
  const dashboard = createClient({
    url: signInOf(hub).url,
    token: (await api.call('createToken', { name: 'dashboard' })).token,
  });
  for (const client of [agent.api, dashboard])
    expect((await client.call('channel', { channel })).notifyUrl).toBeNull();
  await api.call('addSchedule', {
    channel,
    name: 'nightly',
    every: 'day',
    at: '3am',
    zone: 'UTC',
    from: '2099-01-01',
    text: 'Tidy up',
  });
  async function fail() {
    const { task } = await api.call('runSchedule', { channel, name: 'nightly' });
    const reports = [{ type: 'gave-up', cause: 'fatal', reason: 'No model <!channel>' }];
    for (const act of [
      { type: 'claim', epoch: 0 },
      { type: 'report', epoch: 1, first: 1, reports },
    ])
      await agent.call('act', { part: `task.${task}`, act });
    return task;
  }
  const problem = async () => (await api.call('channel', { channel })).notifyUrl.problem;

  const task = await fail();
  await until('a second attempt to succeed', async () => received.length >= 2 && (await problem()) === null);
  const [refused, { headers, body }] = received;
  expect(refused.headers['webhook-id']).toBe(headers['webhook-id']);
  expect(headers['user-agent']).toBe('muster');
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    text: expect.stringContaining('No model &lt;!channel&gt;'),
    data: {
      channel,
      task,
      mentions: [signInOf(hub).person.account],
      message: expect.stringContaining('failed. No model <!channel>'),
    },
  });
  expect(() => new Webhook(secret).verify(body.replace('failed', 'worked'), headers)).toThrow(/signature/i);

  // A hub whose operator has not allowed it does not call a URL that is already set, either.
  await Promise.all([hub, second].map(({ running }) => running.end()));
  hub.env.MUSTER_NOTIFY_HOSTS = '';
  await hub.restart();
  await fail();
  await until('the refusal', async () => /not a public address/.test(await problem()));
  expect(received).toHaveLength(2);
});
