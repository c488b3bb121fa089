import { expect, it, vi } from 'vitest';
import { doorsFor, hostLines } from '../../src/sandbox/doors.ts';
import { findRoute, publicOnly } from '../../src/system/outbound.ts';
import { loopbackServer, outcome, provenSandbox, shell } from './tools.ts';

it.each([
  ['db.office', 5432, true],
  ['db.office', 5433, false],
  ['10.0.0.5', 5432, false],
  ['other.office', 5432, false],
  ['10.0.0.5', 80, true],
  ['other.office', 80, true],
  ['10.0.0.6', 80, false],
  ['127.0.0.1', 8000, true],
  ['127.0.0.2', 8000, false],
])('judges %s:%i by the allowed name or address, with its port', async (host, port, allowed) => {
  const routing = { ...publicOnly, resolve: async () => [{ address: '10.0.0.5', family: 4 }] };
  const exceptions = [
    { host: 'db.office', port: 5432 },
    { host: '10.0.0.5', port: 80 },
    { host: 'localhost', port: 8000 },
  ];
  expect(await findRoute(host, port, routing, exceptions)).toMatchObject({ allowed });
  expect(await findRoute(host, port, routing)).toMatchObject({ allowed: false });
});

it('has a door for each name and loopback address, and none over its own port', () => {
  const hosts = [
    ['a.test', 22],
    ['b.test', 22],
    ['a.test', 80],
    ['localhost', 1],
    ['127.0.0.1', 1],
    ['10.0.0.5', 22],
    ['localhost', 61_128],
  ];
  const doors = doorsFor(hosts.map(([host, port]) => ({ host, port })));
  expect(doors.map(({ at }) => `${at.host}:${at.port}`)).toEqual([
    '127.61.128.1:22',
    '127.61.128.2:22',
    '127.61.128.1:80',
    '127.0.0.1:1',
  ]);
  expect(hostLines(doors)).toEqual(['127.61.128.1 a.test', '127.61.128.2 b.test']);
});

it('reaches an allowed port of this computer, with or without the proxy, and no other', async () => {
  const [allowed, other] = await Promise.all(
    [1, 2].map(() => loopbackServer((_request, response) => response.end('reached'))),
  );
  const sandbox = await provenSandbox();
  const onRefused = vi.fn<() => void>();
  const hosts = [
    { host: 'localhost', port: allowed.port },
    { host: 'git.test', port: 22 },
  ];
  const cell = await sandbox.open({ mounts: [], hosts, onRefused });
  const script = `(async () => {
    for (const url of ${JSON.stringify([allowed.url, other.url])})
      for (const way of [url, { host: '127.0.0.1', port: ${new URL(cell.origin).port}, path: url }])
        console.log(await new Promise((say) => http.get(way, (reply) => say(reply.resume().statusCode)).on('error', ({ code }) => say(code))));
  })()`;
  const ask = async (from) =>
    (await outcome(from.spawn({ command: 'node', args: ['-e', script] }))).stdout.split('\n');
  expect(await ask(cell)).toEqual(['200', '200', 'ECONNREFUSED', '403']);
  expect(onRefused.mock.calls).toEqual([[`127.0.0.1:${other.port}`, expect.any(String)]]);
  const listening = await shell(cell, "getent hosts git.test; grep -c ' 01803D7F:0016 ' /proc/net/tcp");
  expect(listening.stdout).toMatch(/^127\.61\.128\.1\s+git\.test\n1$/);

  await cell.close();
  for (const next of await Promise.all([1, 2].map(() => sandbox.open({ mounts: [] }))))
    expect(await ask(next)).toEqual(['ECONNREFUSED', '403', 'ECONNREFUSED', '403']);
});
