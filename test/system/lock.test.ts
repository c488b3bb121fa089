import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { homeAt } from '../../src/system/home.ts';
import { isLocked, takeLock } from '../../src/system/lock.ts';
import { tempFolder } from '../support/cluster.ts';
import { startTeam } from '../support/team.ts';

it('has one holder at a time, and a patient taker gets it next', async () => {
  const file = path.join(tempFolder(), 'new folder', 'lock');
  expect(await Promise.all([isLocked(file), isLocked(file)])).toEqual([false, false]);
  const holders = (await Promise.all([takeLock(file), takeLock(file), takeLock(file)])).filter(Boolean);
  expect(holders).toHaveLength(1);
  expect(await isLocked(file)).toBe(true);
  const next = takeLock(file, 30_000);
  holders[0]?.release();
  const lock = await next;
  expect(lock).not.toBeNull();
  lock?.release();
  expect(await isLocked(file)).toBe(false);
});

it('keeps a second hub out of a home, and ends with a process that is killed', async () => {
  const team = await startTeam({ node: false });
  onTestFinished(() => team.close());
  const { lock } = homeAt(team.owner.home).hub;
  expect(await team.owner.exec(['hub', '--port', '0'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('A hub is already running'),
  });
  expect(await isLocked(lock)).toBe(true);
  await team.hub.end('SIGKILL');
  expect(await isLocked(lock)).toBe(false);
});
