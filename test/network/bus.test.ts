import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { createBusKeys, createNodeKey } from '../../src/bus/credentials.ts';
import { dial } from '../../src/bus/node-side.ts';
import { serverConfig } from '../../src/bus/server-config.ts';
import { homeAt } from '../../src/system/home.ts';
import { natsServer, startCluster } from '../support/cluster.ts';
import { signInOf, until } from '../support/team.ts';
import { createTwoHosts } from './namespaces.ts';
import {
  createAuthority,
  listening,
  machineLink,
  putToWork,
  resultOf,
  scratchFolder,
  serve,
} from './tools.ts';

function giveKeys({ home }, keys) {
  const file = homeAt(home).hub.keys;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(keys));
}

/** A server as a team would run it, on one address of a host. */
async function startOwnServer({ within: [program, ...words] }, dir: string, keys, settings: object) {
  const config = JSON.parse(serverConfig(keys, { name: 'own', storeDir: dir, port: 4222 }));
  writeFileSync(path.join(dir, 'own.conf'), JSON.stringify({ ...config, ...settings }, null, 2));
  const server = spawn(program, [...words, natsServer, '--config', path.join(dir, 'own.conf')]);
  const closed = once(server, 'close');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await closed;
  });
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  await until('nats-server', () => log.includes('Server is ready'));
}

it("lets only a signed-in caller at the bus, and no further than the bus's own authentication", async () => {
  const owner = scratchFolder().installation('owner');
  await serve(owner, 'hub', '--listen', '127.0.0.1:0');
  const { url, person } = signInOf(owner);
  const open = (headers) =>
    new WebSocket(`${url.replace('http', 'wss')}/api/bus`, { headers, rejectUnauthorized: false });
  for (const headers of [{}, { authorization: 'Bearer unknown' }])
    await expect(once(open(headers), 'open')).rejects.toThrow('401');

  const socket = open({ authorization: `Bearer ${person.token}` });
  let heard = '';
  socket.on('message', (bytes: Buffer) => (heard += bytes.toString()));
  socket.once('message', () => socket.send('CONNECT {}\r\nSUB > 1\r\nPING\r\n'));
  await once(socket, 'close');
  expect(heard).toMatch(/^INFO .*\r\n-ERR 'Authorization Violation'\r\n$/);

  const headers = { connection: 'upgrade', upgrade: 'h2c', authorization: `Bearer ${person.token}` };
  const [answer] = await once(
    request(`${url}/api/channels`, { method: 'POST', headers }).end('{"name":"web"}'),
    'response',
  );
  expect(await json(answer)).toMatchObject({ name: 'web' });
});

it('serves a cluster on its loopback through its own port, with one of its servers down', async () => {
  const scratch = scratchFolder();
  const cluster = await startCluster();
  const [owner, computer] = ['owner', 'laptop'].map((name) => scratch.installation(name));
  giveKeys(owner, cluster.keys);
  await serve(owner, 'hub', '--listen', '127.0.0.1:0', '--nats', cluster.urls.join());
  const leader = await cluster.leader();
  await cluster.healed();
  await cluster.members.find((member) => member !== leader).kill();
  await until('the cluster to write again', () => owner.json('channel', 'set', 'general', 'enabled', 'on'));
  await putToWork(owner, computer);
  expect(await resultOf(owner, 'clustered')).toBe('puppet: clustered');
});

it.each([
  ['straight to a server on the network', '192.0.2.1'],
  ['through the hub to one on its loopback', '127.0.0.1'],
])('a node on another host goes %s, with TLS', async (_, host) => {
  const scratch = scratchFolder();
  const [{ server, laptop }, keys] = [await createTwoHosts(), await createBusKeys()];
  const authority = await createAuthority(scratch.dir);
  const { cert, key } = await authority.issue('nats', host);
  await startOwnServer(server, scratch.dir, keys, { host, tls: { cert_file: cert, key_file: key } });
  const owner = scratch.installation('owner', { SSL_CERT_FILE: authority.file }, server.within);
  const computer = scratch.installation('laptop', { SSL_CERT_FILE: authority.file }, laptop.within);
  giveKeys(owner, keys);
  await serve(owner, 'hub', '--listen', ':4700', '--nats', `tls://${host}`);
  await putToWork(owner, computer);
  expect(await resultOf(owner, 'direct')).toBe('puppet: direct');
});

it('is refused in the clear by a hub, a command and a node, whatever they are told', async () => {
  const scratch = scratchFolder();
  const [{ server }, keys] = [await createTwoHosts(), await createBusKeys()];
  await startOwnServer(server, scratch.dir, keys, { host: '0.0.0.0' });
  const [owner, computer] = ['owner', 'laptop'].map((name) => scratch.installation(name, {}, server.within));
  giveKeys(owner, keys);
  const refusal = async (nats: string) => (await owner.exec(['hub', '--nats', nats])).stderr;
  expect(await refusal('127.0.0.1,nats://192.0.2.1')).toContain('at 192.0.2.1:4222 unencrypted');
  expect(await refusal('tls://192.0.2.1')).toContain("does not support 'tls'");
  await serve(owner, 'hub', '--listen', '[::]:4600', '--nats', '127.0.0.1');

  await computer.json('join', await machineLink(owner));
  const { signIn } = homeAt(computer.home);
  writeFileSync(signIn, readFileSync(signIn, 'utf8').replace('https:', 'http:'));
  expect((await computer.exec(['log', 'general'])).stderr).toContain('unencrypted');
  await computer.start('node', 'start').says(/Not connected: Plain http/);
});

it('a node gives its credentials to a plain server only on loopback', async () => {
  let heard = '';
  const port = await listening(
    createServer((socket) => {
      socket.on('data', (bytes) => ((heard += bytes.toString()), socket.destroy()));
      socket.write('INFO {"version":"2.12.5","nonce":"n"}\r\n');
    }),
  );
  const hub = { url: 'http://127.0.0.1', token: 'token' };
  const reach = (server: string) =>
    dial({
      servers: [server],
      hub,
      jwt: 'the-jwt',
      seed: createNodeKey().seed,
      line: 'a',
      boot: 'b',
      onWanted() {},
    });
  // This address leads to the same listener, and is not loopback by name.
  await expect(reach(`nats://0.0.0.0:${port}`)).rejects.toThrow('unencrypted');
  await expect(reach(`tls://127.0.0.1:${port}`)).rejects.toThrow("does not support 'tls'");
  expect(heard).toBe('');
  await expect(reach(`nats://127.0.0.1:${port}`)).rejects.toThrow(Error);
  expect(heard).toContain('the-jwt');
});
