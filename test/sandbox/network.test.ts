import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Cell } from '../../src/sandbox/sandbox.ts';
import { loopbackServer, outcome, provenSandbox, shell } from './tools.ts';

const node = (cell: Cell, script: string) => cell.spawn({ command: 'node', args: ['-e', script] });
const networkOf = async (cell: Cell) => (await shell(cell, 'readlink /proc/self/ns/net')).stdout;

async function connects(cell: Cell, options: net.NetConnectOpts): Promise<boolean> {
  const script = `net.connect(${JSON.stringify(options)}, () => process.exit(0)).on('error', () => process.exit(3))`;
  const { code } = await outcome(node(cell, script));
  expect([0, 3]).toContain(code);
  return code === 0;
}

it('reaches a server on this computer neither directly nor through the proxy', async () => {
  const { port, url } = await loopbackServer((_request, response) => response.end('reached'));
  const onRefused = vi.fn<() => void>();
  const cell = await (await provenSandbox()).open({ mounts: [], onRefused });
  expect(await (await fetch(url)).text()).toBe('reached');
  expect(await connects(cell, { host: '127.0.0.1', port })).toBe(false);
  const { stderr } = await shell(cell, `no_proxy= NO_PROXY= git ls-remote ${url}/repo.git`);
  expect(stderr).toContain('403');
  expect(onRefused).toHaveBeenCalledWith(`127.0.0.1:${port}`, expect.stringContaining('loopback'));
});

it("does not see this computer's abstract sockets", async () => {
  const name = randomUUID();
  const server = net.createServer().listen(`\0${name}`);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect(fs.readFileSync('/proc/net/unix', 'utf8')).toContain(name);
  const { stdout } = await shell(await (await provenSandbox()).open({ mounts: [] }), 'cat /proc/net/unix');
  expect(stdout).toContain('Inode');
  expect(stdout).not.toContain(name);
});

it("shares a loopback between a session's processes, and not between sessions", async () => {
  const sandbox = await provenSandbox();
  const open = (name: string) =>
    sandbox.open({ mounts: [], serve: (_request, response) => response.end(name) });
  const cells = await Promise.all([open('first'), open('second')]);
  await once(
    node(cells[0], `net.createServer().listen(8000, '127.0.0.1', () => console.log('up'))`).stdout,
    'data',
  );
  expect(await Promise.all(cells.map((cell) => connects(cell, { host: '127.0.0.1', port: 8000 })))).toEqual([
    true,
    false,
  ]);
  const ask = (cell: Cell) =>
    outcome(node(cell, `fetch('${cell.origin}').then((r) => r.text()).then(console.log)`));
  expect(await Promise.all(cells.map(ask))).toMatchObject([{ stdout: 'first' }, { stdout: 'second' }]);
});

it('gives a session no power over its network, even in a user namespace of its own', async () => {
  const cell = await (await provenSandbox()).open({ mounts: [] });
  const rawSocket = `perl -e 'print socket(S, 2, 3, 1) ? "opened" : "denied"'`;
  const within = async (flags: string) => (await shell(cell, `unshare ${flags} ${rawSocket}`)).stdout;
  expect((await shell(cell, rawSocket)).stdout).toBe('denied');
  expect(await within('--user --keep-caps')).toBe('denied');
  expect(await within('--user --keep-caps --net')).toBe('opened');
});

it("uses a network again, without the last session's requests", async () => {
  const sandbox = await provenSandbox();
  const heard = vi.fn<() => void>();
  const first = await sandbox.open({ mounts: [], serve: heard });
  const network = await networkOf(first);
  node(first, `setInterval(() => http.get('${first.origin}').on('error', () => {}), 1)`);
  await expect.poll(() => heard.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(0);
  await first.close();
  const serve = vi.fn<() => void>();
  const next = await Promise.all([1, 2].map(() => sandbox.open({ mounts: [], serve })));
  expect(await Promise.all(next.map(networkOf))).toContain(network);
  expect(serve).not.toHaveBeenCalled();
  expect(await shell(first, 'true')).toMatchObject({
    code: null,
    stderr: expect.stringContaining('has ended'),
  });
});

it('lets go of every network on closing', async () => {
  const held = () =>
    fs
      .readdirSync('/proc/self/fd')
      .map((fd) => `/proc/self/fd/${fd}`)
      .filter((link) => fs.existsSync(link) && fs.readlinkSync(link).startsWith('net:'));
  const sandbox = await provenSandbox();
  await Promise.all([1, 2, 3].map(() => sandbox.open({ mounts: [] })));
  expect(held().length).toBeGreaterThanOrEqual(3);
  await sandbox.close();
  expect(held()).toEqual([]);
  await expect(sandbox.open({ mounts: [] })).rejects.toThrow('closed');
});
