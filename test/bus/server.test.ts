import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { createUser, encodeUser, fromSeed } from '@nats-io/jwt';
import { jwtAuthenticator, connect as connectNats } from '@nats-io/transport-node';
import { expect, it, onTestFinished } from 'vitest';
import { connectHub } from '../../src/bus/hub-side.ts';
import { startServer } from '../../src/bus/server.ts';
import { homeAt } from '../../src/system/home.ts';
import { history, startBus } from '../support/cluster.ts';
import { processesWith, startTeam, until } from '../support/team.ts';

it('runs a server that syncs each write before it confirms it', async () => {
  const { keys, server } = await startBus();
  const user = createUser();
  const jwt = await encodeUser('test', user, fromSeed(new TextEncoder().encode(keys.system.seed)));
  const system = await connectNats({
    servers: server.url,
    authenticator: jwtAuthenticator(jwt, user.getSeed()),
  });
  onTestFinished(() => system.close());
  const answer = await system.request('$SYS.REQ.SERVER.PING.JSZ', '', { timeout: 20_000 });
  expect(answer.json()).toMatchObject({ data: { config: { sync_always: true } } });
});

it('says why a server did not start', async () => {
  const { program, keys, dir, server } = await startBus();
  const second = startServer({
    program,
    keys,
    name: 'test',
    dir: path.join(dir, 'second'),
    port: server.port,
  });
  await expect(second).rejects.toThrow(/did not start.*address already in use/);
});

it('refuses a server that is too old', async () => {
  const { keys, server } = await startBus();
  // The real server, with another version in its greeting.
  const disguise = createServer((client) => {
    const real = connect(server.port, '127.0.0.1');
    client.on('error', () => real.destroy()).pipe(real);
    createInterface(real).on('line', (line) =>
      client.write(`${line.replace(/"version":"[^"]+"/, '"version":"2.9.10"')}\r\n`),
    );
  });
  await once(disguise.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void disguise.close());
  const url = `nats://127.0.0.1:${(disguise.address() as AddressInfo).port}`;
  await expect(connectHub([url], keys)).rejects.toThrow(
    'nats-server 2.9.10 is too old. Muster needs 2.12.5 or newer.',
  );
});

it('keeps every confirmed message, and one server at most, through kill -9 of hub or server', async () => {
  const team = await startTeam({ node: false });
  onTestFinished(() => team.close());
  const { bus } = homeAt(team.owner.home).hub;
  const serverPid = () => Number(readFileSync(path.join(bus, 'server.pid'), 'utf8'));
  const isRunning = (pid: number) => processesWith(`--config ${bus}`).includes(pid);
  const posted: string[] = [];
  async function post(text: string) {
    await until('the post', () => team.api.call('post', { channel: 'general', text, key: text }));
    posted.push(text);
  }

  await post('before the hub is killed');
  let pid = serverPid();
  expect(isRunning(pid)).toBe(true);
  await team.hub.end('SIGKILL');
  await until('the server to follow its hub', () => !isRunning(pid));
  await team.restart();

  await post('before a restart straight after');
  await team.hub.end('SIGKILL');
  await team.restart();

  // A frozen server stands for one that is slow to shut down.
  await post('before a server that lingers');
  process.kill((pid = serverPid()), 'SIGSTOP');
  await team.hub.end('SIGKILL');
  await team.restart();
  expect(isRunning(pid)).toBe(false);

  await post('before the server is killed');
  process.kill(serverPid(), 'SIGKILL');
  await post('after it all');
  expect((await history(team.api)).map(({ text }) => text)).toEqual(posted);
});
