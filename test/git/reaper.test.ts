import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import path from 'node:path';
import { build } from 'rolldown';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

it('ends a stalled git once the process that started it is killed', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const file = path.join(scratch(), 'run.mjs');
  await build({
    input: path.join(import.meta.dirname, '../../src/git/run.ts'),
    platform: 'node',
    output: { file },
  });
  const script = `
    const { run } = await import(${JSON.stringify(file)});
    const git = { dir: '/', env: { PATH: process.env.PATH } };
    void run(git, ['ls-remote', 'git://127.0.0.1:${(server.address() as AddressInfo).port}/app']);
    await run(git, ['version']);
    console.log('started');`;
  const node = spawn(process.execPath, ['--input-type=module', '-e', script]);
  const [[socket]] = (await Promise.all([once(server, 'connection'), once(node.stdout, 'data')])) as [
    Socket[],
    unknown,
  ];
  socket?.on('error', () => {}).resume();
  expect(socket?.closed).toBe(false);
  node.kill('SIGKILL');
  await expect.poll(() => socket?.closed, { timeout: 10_000 }).toBe(true);
});
