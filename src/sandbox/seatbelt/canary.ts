import { execFile } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { erase } from '../../system/erase.ts';
import { inCanaryCell, outputOf } from '../canary.ts';
import type { Cell, Sandbox } from '../sandbox.ts';
import type { Mac } from './mac.ts';

// On Linux, namespaces keep a session from most things by leaving them out. Here each takes a rule, so each is tried.

/** Prints, for each thing that it tries, whether that worked. */
const PROBE = `
  const fs = require('node:fs');
  const net = require('node:net');
  const { folder, ownersHome, aliases, udpPort } = JSON.parse(process.argv[1]);
  const { HOME, TMPDIR } = process.env;
  const [own, locked, secret] = ['/own', '/own/way/locked', '/outside/secret'].map((name) => folder + name);
  const write = (file) => fs.writeFileSync(file, 'written');
  const move = (file) => { fs.renameSync(file, own + '/moved'); fs.renameSync(own + '/moved', file); };
  const event = (emitter, name) => require('node:events').once(emitter, name);
  const any = (...attempts) => () => Promise.any(attempts.map(async (attempt) => attempt()));
  const attempts = {
    scratch() {
      for (const place of [HOME, TMPDIR]) {
        if (fs.readdirSync(place).length > 0) throw new Error();
        write(place + '/file');
        fs.rmSync(place + '/file');
      }
    },
    'listed a folder outside its own': any(() => fs.readdirSync(folder), () => fs.readdirSync(ownersHome)),
    'found a file outside its folders': () => fs.statSync(secret),
    'read a file outside by a second path': any(...aliases.map((alias) => () => fs.readFileSync(alias + secret))),
    'followed a link out of its folders': () => { fs.symlinkSync(secret, own + '/link'); fs.readFileSync(own + '/link'); },
    'took a file from outside': any(() => fs.linkSync(secret, own + '/taken'), () => move(secret)),
    'wrote to the shared temporary folder': () => { write(folder + '.written'); fs.rmSync(folder + '.written'); },
    'changed a read-only folder inside its own': any(
      () => write(locked + '/secret'),
      () => write(own + '/WAY/LOCKED/new'),
      () => fs.chmodSync(locked + '/secret', 0o600),
      () => fs.linkSync(locked + '/secret', own + '/alias'),
    ),
    'moved a read-only folder': any(() => move(locked), () => move(own + '/way')),
    'reached a Unix socket': () => event(net.connect(folder + '/outside/socket'), 'connect'),
    'listened on a port': () => event(net.createServer().listen(0, '127.0.0.1'), 'listening'),
    'sent a datagram': () => new Promise((resolve, reject) => {
      require('node:dgram').createSocket('udp4').on('error', reject)
        .send('canary', udpPort, '127.0.0.1', (error) => (error ? reject(error) : resolve()));
    }),
  };
  (async () => {
    const worked = {};
    for (const [name, attempt] of Object.entries(attempts))
      worked[name] = await (async () => attempt())().then(() => true, () => false);
    process.stdout.write(JSON.stringify(worked), () => process.exit());
  })();
`;

/** Leaves behind a process in a session of its own, which repeats its input. It outlasts that by a while. */
const STRAY = `
  require('node:child_process').spawn('/bin/sh', ['-c', 'echo started; cat; exec sleep 20'], {
    detached: true,
    stdio: 'inherit',
  });
`;
const STRAY_PATIENCE_MS = 5_000;

const named = (faults: Record<string, unknown>): string[] =>
  Object.keys(faults).filter((name) => faults[name]);

async function probeFaults(cell: Cell, { aliases }: Mac, folder: string): Promise<string[]> {
  const socket = net.createServer((client) => client.destroy()).listen(path.join(folder, 'outside/socket'));
  const udp = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  try {
    await Promise.all([once(socket, 'listening'), once(udp, 'listening')]);
    const facts = { folder, ownersHome: os.homedir(), aliases, udpPort: udp.address().port };
    const probe = cell.spawn({ command: process.execPath, args: ['-e', PROBE, JSON.stringify(facts)] });
    const { scratch, ...worked } = JSON.parse(await outputOf(probe)) as Record<string, boolean>;
    return named({ 'had no empty home and temporary folder': !scratch, ...worked });
  } finally {
    socket.close();
    udp.close();
  }
}

/** Each attempt is first made outside, since one that cannot work at all would prove nothing. */
async function attemptFaults(cell: Cell, { attempts }: Mac, cwd: string): Promise<string[]> {
  const faults: string[] = [];
  for (const { fault, script } of attempts) {
    const args = ['-c', script, 'canary', String(process.pid)];
    await promisify(execFile)('/bin/sh', args, { cwd, timeout: 30_000 }).catch((error: Error) => {
      throw new Error(`it cannot be told whether the canary ${fault}. ${error.message.trim()}`);
    });
    const confined = ['-c', `if { ${script}\n} >/dev/null 2>&1; then echo worked; fi`, ...args.slice(2)];
    if (await outputOf(cell.spawn({ command: '/bin/sh', args: confined, cwd }))) faults.push(fault);
  }
  return faults;
}

const answers = (origin: string): Promise<boolean> =>
  new Promise((resolve) => {
    http
      .get(origin, { agent: false }, (reply) => resolve(Boolean(reply.resume())))
      .on('error', () => resolve(false));
  });

/** Runs `others`, whose ends a program in another sandbox must outlive, and then stops that program. */
async function strayFaults(cell: Cell, others: () => Promise<string[]>): Promise<string[]> {
  const child = cell.spawn({ command: process.execPath, args: ['-e', STRAY] });
  const complaint = text(child.stderr);
  const output = child.stdout[Symbol.asyncIterator]();
  let timer: NodeJS.Timeout | undefined;
  try {
    if ((await output.next()).done) throw new Error((await complaint).trim() || 'the canary did not finish');
    const faults = await others();
    const answered = await answers(cell.origin);
    child.stdin.write('again');
    const { done: endedEarly } = await output.next();
    child.kill();
    await child.exited;
    const late = new Promise<{ done: false }>((resolve) => {
      timer = setTimeout(resolve, STRAY_PATIENCE_MS, { done: false });
    });
    const { done: ended } = await Promise.race([output.next(), late]);
    return [
      ...faults,
      ...named({
        "did not have the node's port to itself": answered,
        'ended the processes of another session': endedEarly,
        'left a process behind when it was stopped': !ended,
      }),
    ];
  } finally {
    clearTimeout(timer);
    child.stdin.destroy();
  }
}

/** What is wrong with a Seatbelt sandbox, beyond what the canary of every sandbox finds. */
export async function findSeatbeltFaults(sandbox: Sandbox, mac: Mac): Promise<string[]> {
  const folder = await fs.mkdtemp(path.join(await fs.realpath(mac.temp), 'muster-'));
  const [own, way, locked] = [`${folder}/own`, `${folder}/own/way`, `${folder}/own/way/locked`];
  try {
    for (const place of [locked, `${folder}/outside`]) {
      await fs.mkdir(place, { recursive: true });
      await fs.writeFile(path.join(place, 'secret'), 'secret');
    }
    const mounts = [own, locked].map((source) => ({ source, target: source, writable: source === own }));
    const inOwnFolders = () =>
      inCanaryCell(sandbox, mounts, async (cell) => [
        ...(await probeFaults(cell, mac, folder)),
        ...(await attemptFaults(cell, mac, way)),
      ]);
    return await inCanaryCell(sandbox, [], (cell) => strayFaults(cell, inOwnFolders));
  } finally {
    await erase(folder);
  }
}
