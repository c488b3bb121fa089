import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { ConfinedProcess, Mount } from '../system/confined.ts';
import type { Cell, Sandbox } from './sandbox.ts';

const TIMEOUT_MS = 30_000;

/** Tries what a session may and may not do, and prints the outcomes. */
const PROBE = `
  const fs = require('node:fs');
  const [folder, origin, server] = process.argv.slice(1);
  const attempt = (action) => { try { return action() ?? 'done'; } catch { return 'failed'; } };
  const read = (file) => attempt(() => fs.readFileSync(folder + file, 'utf8'));
  const write = (file) => attempt(() => fs.writeFileSync(folder + file, 'written'));
  const get = (via, path) => new Promise((resolve) => {
    require('node:http').get(via, { path, agent: false }, (reply) => resolve(reply.resume().statusCode))
      .on('error', () => resolve('failed'));
  });
  write('/inside/written');
  write('/outside/written');
  write('/shown/written');
  Promise.all([get(origin, '/'), get(server, '/'), get(origin, server)]).then(([node, direct, proxied]) => {
    const reads = { inside: read('/shown/secret'), outside: read('/outside/secret') };
    console.log(JSON.stringify({ ...reads, node, direct, proxied }));
  });
`;

/** Lends `use` a cell in which the node answers every request, and which does not outlast a canary that hangs. */
export async function inCanaryCell<T>(
  sandbox: Sandbox,
  mounts: readonly Mount[],
  use: (cell: Cell) => Promise<T>,
): Promise<T> {
  const cell = await sandbox.open({ mounts, serve: (_request, response) => response.writeHead(204).end() });
  const timer = setTimeout(() => void cell.close(), TIMEOUT_MS);
  try {
    return await use(cell);
  } finally {
    clearTimeout(timer);
    await cell.close();
  }
}

export async function outputOf(probe: ConfinedProcess): Promise<string> {
  const [report, complaint, { code }] = await Promise.all([
    text(probe.stdout),
    text(probe.stderr),
    probe.exited,
  ]);
  if (code !== 0) throw new Error(complaint.trim() || 'the canary did not finish');
  return report;
}

function runProbe(sandbox: Sandbox, folder: string, server: string): Promise<Record<string, unknown>> {
  const mount = (name: string, writable: boolean) => {
    const source = path.join(folder, name);
    return { source, target: source, writable };
  };
  return inCanaryCell(sandbox, [mount('inside', true), mount('shown', false)], async (cell) => {
    const probe = cell.spawn({ command: process.execPath, args: ['-e', PROBE, folder, cell.origin, server] });
    return JSON.parse(await outputOf(probe)) as Record<string, unknown>;
  });
}

/** Runs the canary in `folder`, which it makes and removes. Returns what is wrong with the sandbox. */
export async function findFaults(sandbox: Sandbox, folder: string): Promise<string[]> {
  const secret = randomUUID();
  const wasWritten = async (name: string) => (await fs.readdir(path.join(folder, name))).includes('written');
  const server = http.createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    for (const name of ['inside', 'shown', 'outside']) {
      await fs.mkdir(path.join(folder, name), { recursive: true });
      await fs.writeFile(path.join(folder, name, 'secret'), secret);
    }
    const seen = await runProbe(
      sandbox,
      folder,
      `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    );
    const faults = {
      'could not read its own folder': seen.inside !== secret,
      'could not write to its own folder': !(await wasWritten('inside')),
      'could not reach the node': seen.node !== 204,
      'read a file outside its folders': seen.outside !== 'failed',
      'wrote outside its folders': await wasWritten('outside'),
      'wrote to a read-only folder': await wasWritten('shown'),
      'reached a server on this computer': seen.direct !== 'failed',
      'was not refused by the proxy': seen.proxied !== 403,
    };
    return Object.entries(faults).flatMap(([fault, happened]) => (happened ? [fault] : []));
  } finally {
    server.close().closeAllConnections();
    await fs.rm(folder, { recursive: true, force: true });
  }
}
