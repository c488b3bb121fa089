import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { ownCertificate } from '../../src/hub/own-certificate.ts';
import { homeAt } from '../../src/system/home.ts';
import { sparePorts } from '../../src/system/ports.ts';
import { pinOf } from '../../src/system/tls.ts';
import { composerOf, startBrowser } from '../support/browser.ts';
import { addPuppet, signInOf, until } from '../support/team.ts';
import {
  atPort,
  listening,
  machineLink,
  putToWork,
  resultOf,
  scratchFolder,
  serve,
  startRelay,
} from './tools.ts';

const secretOf = (link: string) => new URL(link).hash.slice(1).split('.')[0];
const pinIn = ({ cert }) => pinOf(new X509Certificate(cert));

/** Has a key of its own, and keeps what it is told inside TLS. */
async function startImpostor(dir: string, port?: number) {
  const own = await ownCertificate(`${dir}/impostor.json`, ['127.0.0.1']);
  const impostor = { heard: '', pin: pinIn(own), port: 0 };
  const server = createServer(own, (socket) =>
    socket.on('error', () => {}).on('data', (bytes) => ((impostor.heard += bytes), socket.destroy())),
  );
  impostor.port = await listening(server, port);
  return impostor;
}

it('keeps its key for good, and its certificate until a name is new or its end is near', async () => {
  const file = `${scratchFolder().dir}/certificate.json`;
  const first = await ownCertificate(file, ['hub.example', '192.0.2.1']);
  expect(await ownCertificate(file, ['192.0.2.1'])).toEqual(first);
  const moved = await ownCertificate(file, ['2001:db8::1']);
  expect(new X509Certificate(moved.cert).checkIP('2001:db8::1')).toBeDefined();
  const later = await ownCertificate(file, ['2001:db8::1'], Date.now() + 700 * 86_400_000);
  expect(later.cert).not.toBe(moved.cert);
  expect([pinIn(moved), pinIn(later)]).toEqual([pinIn(first), pinIn(first)]);
});

it('sends nothing to a server with another key than the link names', async () => {
  const scratch = scratchFolder();
  const impostor = await startImpostor(scratch.dir);
  const computer = scratch.installation('laptop');
  const join = (end: string) =>
    computer.exec(['join', `https://127.0.0.1:${impostor.port}/join#secret${end}`]);
  expect((await join(`.${'A'.repeat(43)}`)).stderr).toMatch(/another key/);
  expect((await join('')).stderr).toMatch(/does not trust/);
  expect(impostor.heard).toBe('');
  expect(existsSync(homeAt(computer.home).signIn)).toBe(false);

  await join(`.${impostor.pin}`);
  expect(impostor.heard).toContain('secret');
});

it('shows no secret on the wire, and tells a changed key nothing', async () => {
  const scratch = scratchFolder();
  const [owner, computer, plain] = ['owner', 'laptop', 'plain'].map((name) => scratch.installation(name));
  const [port] = await sparePorts(1);
  const hub = await serve(owner, 'hub', '--listen', `127.0.0.1:${port}`);
  const relay = await startRelay(port);
  const link = atPort(await machineLink(owner), relay.port);
  const node = await putToWork(owner, computer, link);
  expect(await resultOf(owner, 'confidential')).toBe('puppet: confidential');
  const { token } = signInOf(computer).node;
  expect(relay.wire.length).toBeGreaterThan(5000);
  for (const secret of [token, secretOf(link), 'confidential', '"jwt"'])
    expect(relay.wire).not.toContain(secret);

  const plainLink = atPort(await machineLink(owner), relay.port).replace('https:', 'http:');
  await plain.json('join', plainLink);
  expect(relay.wire).toContain(secretOf(plainLink));
  expect(relay.wire).toContain(signInOf(plain).node.token);

  await hub.end();
  const impostor = await startImpostor(scratch.dir, port);
  const { connections } = relay;
  await until('the node to try the API and the bus', () => relay.connections > connections + 4);
  expect((await computer.exec(['log', 'general'])).stderr).toMatch(/another key/);
  await node.says(/another key/);
  expect(impostor.heard).toBe('');
});

it("goes on serving the hub's own home and node, with and without --listen", async () => {
  const scratch = scratchFolder();
  const [owner, computer] = ['owner', 'laptop'].map((name) => scratch.installation(name));
  const [port, other] = await sparePorts(2);
  await addPuppet(owner);
  await (await serve(owner, 'up', '--port', String(port))).end();
  const signIn = signInOf(owner);

  const served = await serve(owner, 'up', '--listen', '127.0.0.1');
  expect(served.link).toContain(`https://127.0.0.1:${port}/join#`);
  const { cert } = JSON.parse(readFileSync(homeAt(owner.home).hub.certificate, 'utf8'));
  expect(served.output()).toContain(new X509Certificate(cert).fingerprint256);
  expect(await resultOf(owner, 'served', 'agent')).toBe('puppet: served');
  await putToWork(owner, computer);
  await owner.json('join', (await owner.json('open')).link);
  await served.end();

  const alone = await serve(owner, 'up');
  expect(alone.link).toContain(`http://127.0.0.1:${port}/join#`);
  expect(alone.output()).toContain('To serve them again, add: --listen 127.0.0.1');
  await alone.end();

  const moved = await serve(owner, 'up', '--listen', `127.0.0.1:${other}`);
  expect(moved.output()).toContain(`Computers that joined at https://127.0.0.1:${port}`);
  await computer.json('join', await machineLink(owner));
  expect(await resultOf(owner, 'moved')).toBe('puppet: moved');
  expect(signInOf(owner)).toMatchObject({ url: signIn.url, node: signIn.node });
  expect(signInOf(owner).pin).toBeUndefined();
});

it("keeps a home's other sign-in from a hub that has a new key", async () => {
  const scratch = scratchFolder();
  const [owner, computer] = ['owner', 'laptop'].map((name) => scratch.installation(name));
  const words = ['hub', '--listen', `127.0.0.1:${(await sparePorts(1))[0]}`];
  const hub = await serve(owner, ...words);
  await computer.json('join', await machineLink(owner));
  await computer.json('join', hub.link);
  expect(signInOf(computer).node.account).toBe('build');
  await hub.end();

  rmSync(homeAt(owner.home).hub.certificate);
  const { stderr } = await computer.exec(['join', (await serve(owner, ...words)).link]);
  expect(stderr).toContain('@build is signed out here');
  expect(signInOf(computer).node).toBeUndefined();
  expect(await computer.json('log', 'general')).toEqual([]);
});

it('signs a browser in with a pinned link, past its warning', async () => {
  const { link } = await serve(scratchFolder().installation('owner'), 'hub', '--listen', '127.0.0.1:0');
  const browser = await startBrowser();
  onTestFinished(browser.close);
  await expect(browser.visit(link)).rejects.toThrow('ERR_CERT_AUTHORITY_INVALID');
  const page = await browser.visit(link, { ignoreHTTPSErrors: true });
  await composerOf(page).waitFor();
  expect(page.url()).toMatch(/^https:.*\/c\/general$/);
});
