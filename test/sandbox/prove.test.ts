import fs from 'node:fs';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { proveSandbox } from '../../src/sandbox/prove.ts';
import { bubblewrap, bubblewrapAfter, folderWith, loneNode, provenSandbox, shell } from './tools.ts';

it('holds in a long scratch folder, and clears what a killed node left there', async () => {
  const long = 'long name '.repeat(20);
  const scratchDir = `${folderWith({ [`${long}/canary/outside/written`]: '', [`${long}/old`]: '' })}/${long}`;
  const cell = await (await provenSandbox({ scratchDir })).open({ mounts: [] });
  expect(await shell(cell, 'true')).toMatchObject({ code: 0 });
  expect(fs.readdirSync(scratchDir).toSorted()).toEqual(['group', 'hosts', 'passwd']);
});

const proveChanged = (script: string, scratchDir = folderWith()) =>
  proveSandbox({ bubblewrap: bubblewrapAfter(script), scratchDir });

it('fails when files outside can be reached', async () => {
  const scratchDir = folderWith();
  const script = `[ "$5" = --args ] && set -- "\${@:1:6}" --bind ${scratchDir} ${scratchDir} "\${@:7}"`;
  expect(await proveChanged(script, scratchDir)).toMatchObject({
    holds: false,
    cause: expect.stringContaining(
      'read a file outside its folders, wrote outside its folders, wrote to a read-only',
    ),
  });
});

it('fails when the canary cannot reach the node', async () => {
  const script = `[ "$5" = --args ] && set -- --unshare-net "$@"`;
  expect(await proveChanged(script)).toMatchObject({
    holds: false,
    cause: expect.stringContaining('could not reach the node'),
  });
});

it('fails when bubblewrap does nothing, or is missing', async () => {
  expect(await proveChanged('exit 0')).toMatchObject({ holds: false });
  expect(await proveSandbox({ bubblewrap: '/absent/bwrap', scratchDir: folderWith() })).toMatchObject({
    holds: false,
    cause: expect.stringContaining('/absent/bwrap'),
  });
});

it('names the setting where user namespaces are switched off', async () => {
  const args = (await loneNode())('echo held');
  const limitedTo = async (limit: number) => {
    const ownNamespace = ['--unshare-user', '--uid', '0', '--cap-add', 'ALL', '--dev-bind', '/', '/'];
    const script = `echo ${limit} > /proc/sys/user/max_user_namespaces && exec "$@"`;
    return (await execa(bubblewrap, [...ownNamespace, 'sh', '-c', script, '', process.execPath, ...args]))
      .stdout;
  };
  expect(await limitedTo(100)).toBe('held');
  expect(JSON.parse(await limitedTo(0))).toEqual({
    holds: false,
    cause: expect.stringContaining('user.max_user_namespaces is 0'),
    mend: expect.stringContaining('user.max_user_namespaces=15000'),
  });
});

it.each([
  ['darwin', 'could not start /usr/bin/sandbox-exec', 'Linux virtual machine'],
  ['win32', 'cannot be confined on Windows itself', 'WSL 2'],
  ['freebsd', 'only be confined on Linux and macOS', 'Linux'],
])('looks for no bubblewrap on %s, and says what is missing', async (value, cause, mend) => {
  const { platform } = process;
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  Object.defineProperty(process, 'platform', { value });
  expect(await proveSandbox({ scratchDir: folderWith() })).toEqual({
    holds: false,
    cause: expect.stringContaining(cause),
    mend: expect.stringContaining(mend),
  });
});
