// All that these start ends with the test.
import 'reflect-metadata';
import { KeyObject, subtle } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, isIP } from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import * as x509 from '@peculiar/x509';
import { onTestFinished } from 'vitest';
import { createScratch } from '../support/processes.ts';
import { addPuppet } from '../support/team.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY = 86_400_000;

export function scratchFolder() {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  return scratch;
}

/** A CA in `dir`. `issue` writes a certificate and its key, and gives their paths. */
export async function createAuthority(dir: string) {
  const newKeys = () => subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const write = (name: string, text) => (writeFileSync(path.join(dir, name), text), path.join(dir, name));
  const keys = await newKeys();
  const common = { signingAlgorithm: ALGORITHM, notBefore: new Date(Date.now() - 3 * DAY) };
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: 'CN=Test CA',
    keys,
    extensions: [new x509.BasicConstraintsExtension(true, undefined, true)],
  });
  return {
    file: write('ca.pem', root.toString('pem')),
    async issue(file: string, name: string, days = 1) {
      const own = await newKeys();
      const certificate = await x509.X509CertificateGenerator.create({
        ...common,
        subject: 'CN=Test server',
        issuer: root.subject,
        notAfter: new Date(Date.now() + days * DAY),
        publicKey: own.publicKey,
        signingKey: keys.privateKey,
        extensions: [
          new x509.SubjectAlternativeNameExtension([{ type: isIP(name) ? 'ip' : 'dns', value: name }]),
        ],
      });
      return {
        cert: write(`${file}.pem`, certificate.toString('pem')),
        key: write(`${file}.key`, KeyObject.from(own.privateKey).export({ type: 'pkcs8', format: 'pem' })),
      };
    },
  };
}

/** Puts a server on a loopback port, and gives the port. */
export async function listening(server, port = 0): Promise<number> {
  const sockets = new Set<{ destroy(): void }>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** Passes TCP on to a loopback port, and keeps every byte of both directions. */
export async function startRelay(target: number | string) {
  const relay = { port: 0, wire: '', connections: 0 };
  const record = (bytes) => (relay.wire += bytes.toString('latin1'));
  relay.port = await listening(
    createServer((near) => {
      relay.connections++;
      const far = connect(Number(target), '127.0.0.1');
      pipeline(near.on('data', record), far.on('data', record), near, () => {});
    }),
  );
  return relay;
}

/** Ends TLS, and passes requests and WebSockets on to a loopback port. */
export function startProxy(credentials, port: number) {
  const forward = ({ method, url, headers }) =>
    request({ host: '127.0.0.1', port, method, path: url, headers });
  const server = createHttpsServer(credentials, (asked, answer) => {
    const sending = forward(asked).on('response', (response) =>
      pipeline(response, answer.writeHead(response.statusCode, response.headers), () => {}),
    );
    asked.pipe(sending.on('error', () => answer.destroy()));
  });
  server.on('upgrade', (asked, near) => {
    forward(asked)
      .on('upgrade', ({ headers }, far, head) => {
        const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
        near.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
        near.write(head);
        pipeline(near, far, near, () => {});
      })
      .on('response', () => near.destroy())
      .on('error', () => near.destroy())
      .end();
  });
  return listening(server);
}

/** Starts `muster up` or `muster hub`, and gives it with its link. */
export async function serve(owner, ...words: string[]) {
  const running = owner.start(...words, '--no-open');
  const [, link] = await running.says(/Muster is ready: (\S+)\n/);
  return { ...running, link: link as string, port: new URL(link).port };
}

export const machineLink = async (owner): Promise<string> =>
  (await owner.json('invite', 'build', '--machine')).link;

export const atPort = (link: string, port: number | string) => link.replace(/:\d+\//, `:${port}/`);

/** Joins as `@build` with the puppet as its engine, gets on the roster, and gives the running node. */
export async function putToWork(owner, computer, link?: string) {
  const { agent } = await computer.json('join', link ?? (await machineLink(owner)), '--serve');
  await Promise.all([owner.json('roster', 'add', 'general', agent), addPuppet(computer)]);
  const node = computer.start('node', 'start');
  await node.says(/Node is ready/);
  return node;
}

/** The result of a task that prints `word`. */
export const resultOf = async (person, word: string, account = 'build'): Promise<string> =>
  (await person.json('say', 'general', `@${account} !sh echo ${word}`, '--wait')).result;

export const pemOf = ({ cert, key }) => ({ cert: readFileSync(cert), key: readFileSync(key) });
