import { X509Certificate } from 'node:crypto';
import { copyFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { expect, it } from 'vitest';
import { sparePorts } from '../../src/system/ports.ts';
import { connectSecurely, pinOf } from '../../src/system/tls.ts';
import { signInOf } from '../support/team.ts';
import {
  createAuthority,
  listening,
  machineLink,
  pemOf,
  putToWork,
  resultOf,
  scratchFolder,
  serve,
  startProxy,
} from './tools.ts';

async function withAuthority() {
  const scratch = scratchFolder();
  const authority = await createAuthority(scratch.dir);
  const computer = scratch.installation('laptop', { SSL_CERT_FILE: authority.file });
  return { scratch, authority, computer, owner: scratch.installation('owner') };
}

it('is checked by the CAs, and renewed with no restart and no new link', async () => {
  const { scratch, authority, computer, owner } = await withAuthority();
  const { cert, key } = await authority.issue('hub', 'localhost');
  const hub = await serve(owner, 'hub', '--listen', 'localhost:0', '--cert', cert, '--key', key);
  const link = await machineLink(owner);
  expect(link).toMatch(/^https:\/\/localhost:\d+\/join#[\w-]+$/);
  expect((await scratch.installation('stranger').exec(['join', link])).stderr).toMatch(/does not trust/);
  const node = await putToWork(owner, computer, link);
  await scratch.installation('extra', { NODE_EXTRA_CA_CERTS: authority.file }).json('join', hub.link);

  const renewed = await authority.issue('renewed', 'localhost');
  copyFileSync(renewed.cert, cert);
  await hub.says(/The earlier certificate is still served.*is not the key of/);
  await computer.json('log', 'general');
  copyFileSync(renewed.key, key);
  await hub.says(/Serving the new certificate/);
  const pin = pinOf(new X509Certificate(readFileSync(renewed.cert)));
  (await connectSecurely({ url: link, pin }, new AbortController().signal)).destroy();
  await node.end();
  await computer.start('node', 'start').says(/Node is ready/);
  expect(await resultOf(owner, 'renewed')).toBe('puppet: renewed');
});

it('is refused by the hub when no client would take it', async () => {
  const { authority, owner } = await withAuthority();
  const [good, old] = [
    await authority.issue('good', 'hub.example'),
    await authority.issue('old', '127.0.0.1', -1),
  ];
  for (const [cert, key, refusal] of [
    [good.cert, old.key, 'is not the key of'],
    [old.cert, old.key, 'expired on'],
    [good.cert, good.key, 'is for hub.example, and not for 127.0.0.1'],
    [good.key, good.key, 'cannot be read as a PEM certificate'],
    [good.cert, `${good.key}.gone`, 'ENOENT'],
  ]) {
    const ended = await owner.exec(['hub', '--listen', '127.0.0.1:0', '--cert', cert, '--key', key]);
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining(refusal) });
  }
  expect(await owner.exec(['hub', '--listen', '127.0.0.1:0', '--cert', good.cert])).toMatchObject({
    code: 2,
  });
});

it.each([
  ['has expired', '127.0.0.1', -1, 0],
  ['is for another name', 'hub.example', 1, 0],
  ['was reached', '127.0.0.1', 1, 1],
])('a client says that a server %s', async (words, name, days, requests) => {
  const { authority, computer } = await withAuthority();
  const server = createServer(pemOf(await authority.issue('server', name, days)));
  let asked = 0;
  server.on('request', (_, answer) => (asked++, answer.writeHead(401).end('{ "error": "It was reached." }')));
  const { stderr } = await computer.exec([
    'join',
    `https://127.0.0.1:${await listening(server)}/join#secret`,
  ]);
  expect(stderr).toContain(words);
  expect(asked).toBe(requests);
});

it('can be that of a reverse proxy, with the hub plain on loopback', async () => {
  const { authority, computer, owner } = await withAuthority();
  const [port] = await sparePorts(1);
  const url = `https://127.0.0.1:${await startProxy(pemOf(await authority.issue('proxy', '127.0.0.1')), port)}`;
  await serve(owner, 'up', '--port', String(port), '--url', `${url}/`);
  await putToWork(owner, computer);
  expect(await resultOf(owner, 'proxied')).toBe('puppet: proxied');
  expect(signInOf(computer)).toEqual({ format: 1, url, node: expect.anything() });
  expect(signInOf(owner).url).toBe(`http://127.0.0.1:${port}`);
});
