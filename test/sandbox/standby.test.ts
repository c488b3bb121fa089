import fs from 'node:fs';
import { expect, it, vi } from 'vitest';
import { processesWith, provenSandbox, shell } from './tools.ts';

const patiently = { timeout: 30_000 };

const waiting = () =>
  processesWith('bwrap\0--unshare-pid').filter(
    (pid) =>
      fs.readFileSync(`/proc/${pid}/status`, 'utf8').includes(`PPid:\t${process.pid}\n`) &&
      fs.readFileSync(`/proc/${pid}/comm`, 'utf8') === 'bwrap\n',
  );

async function withStandby() {
  const sandbox = await provenSandbox();
  await vi.waitFor(() => expect(waiting()).not.toEqual([]), patiently);
  return sandbox;
}

it('runs a command in the bubblewrap that waited for it, with nothing expanded', async () => {
  const sandbox = await withStandby();
  const cell = await sandbox.open({ mounts: [] });
  const before = waiting();
  const words = ['~', '$HOME', "it's", '*', ''];
  const { stdout } = await shell(cell, '', { command: 'printf', args: ['[%s]', ...words] });
  expect(stdout).toBe(words.map((word) => `[${word}]`).join(''));
  expect(before.filter((pid) => !waiting().includes(pid))).toHaveLength(1);
});

it('starts another if that one has died, and leaves none when it closes', async () => {
  const sandbox = await withStandby();
  const cell = await sandbox.open({ mounts: [] });
  const killed = waiting();
  for (const pid of killed) process.kill(pid, 'SIGKILL');
  await vi.waitFor(
    () => expect(killed.filter((pid) => fs.existsSync(`/proc/${pid}`))).toEqual([]),
    patiently,
  );
  expect(await shell(cell, 'echo here')).toMatchObject({ stdout: 'here', code: 0 });

  await cell.close();
  await vi.waitFor(() => expect(waiting()).not.toEqual([]), patiently);
  await sandbox.close();
  await vi.waitFor(() => expect(waiting()).toEqual([]), patiently);
});
