import path from 'node:path';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { findNatsServer } from '../../src/programs/nats-server.ts';
import { bareComputer, put, putProgram } from './support.ts';

// Whatever goes wrong here, nothing is asked of the real sources.
vi.mock('../../src/programs/nats-sources.ts', () => ({ natsSources: async () => [] }));

const realServer = process.env.MUSTER_NATS_SERVER;
let computer;
beforeEach(() => {
  computer = bareComputer();
});

it('accepts a real nats-server', async () => {
  vi.stubEnv('MUSTER_NATS_SERVER', realServer);
  expect(await findNatsServer()).toBe(realServer);
});

it('points to WSL 2 on Windows', async () => {
  const { platform } = process;
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  Object.defineProperty(process, 'platform', { value: 'win32' });
  await expect(findNatsServer()).rejects.toThrow('WSL 2');
});

it('prefers the named server to the one on PATH, and that to the cached one', async () => {
  const cached = putProgram(path.join(computer.cache, 'nats-server'), '2.15.1');
  expect(await findNatsServer()).toBe(cached);
  const onPath = putProgram(path.join(computer.bin, 'nats-server'), '2.12.5');
  expect(await findNatsServer()).toBe(onPath);
  const named = putProgram(path.join(computer.folder, 'named'), '2.12.10');
  vi.stubEnv('MUSTER_NATS_SERVER', path.relative('.', named));
  expect(await findNatsServer()).toBe(named);
});

it.each(['2.9.10', '2.12.4'])('passes over version %s on PATH for a later entry', async (version) => {
  putProgram(path.join(computer.bin, 'nats-server'), version);
  const newer = putProgram(path.join(computer.folder, 'later/nats-server'), '3.0.0');
  vi.stubEnv('PATH', `${computer.bin}:${path.dirname(newer)}`);
  expect(await findNatsServer()).toBe(newer);
});

it('takes nothing from a relative entry of PATH', async () => {
  const file = putProgram(path.join(computer.folder, 'checkout/nats-server'), '2.15.1');
  vi.stubEnv('PATH', path.relative('.', path.dirname(file)));
  await expect(findNatsServer()).rejects.toThrow('Muster needs nats-server');
  vi.stubEnv('PATH', path.dirname(file));
  expect(await findNatsServer()).toBe(file);
});

it.each([
  ['too old', (file) => putProgram(file, '2.12.4'), 'is version 2.12.4, and Muster needs 2.12.5 or newer'],
  ['missing', () => {}, 'does not run'],
  ['something else', (file) => put(file, '#!/bin/sh\n', 0o755), 'does not say which version'],
])('refuses a named server that is %s, though another is at hand', async (_, make, fault) => {
  putProgram(path.join(computer.bin, 'nats-server'), '2.15.1');
  const named = path.join(computer.folder, 'named');
  make(named);
  vi.stubEnv('MUSTER_NATS_SERVER', named);
  await expect(findNatsServer()).rejects.toThrow(`MUSTER_NATS_SERVER cannot be used: ${named} ${fault}`);
});

it('says what to install, and why the server that is here will not do', async () => {
  putProgram(path.join(computer.bin, 'nats-server'), '2.9.10');
  await expect(findNatsServer()).rejects.toThrow(/2\.12\.5 or newer\. Install it .*\n.*is version 2\.9\.10/);
});
