import { readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { git } from '../../support/repository.ts';
import { BRANCH } from './computer.ts';
import { team } from './team.ts';

it.each(['whole', 'partial'])('a mirror goes after 30 days in which no %s view needed it', async (view) => {
  const { laptop } = team({ view, remote: true });
  const mirrors = path.join(laptop.owner.dir, 'mirrors');
  async function leftAfter(days: number) {
    const then = new Date(Date.now() - days * 86_400_000);
    for (const name of readdirSync(mirrors)) utimesSync(path.join(mirrors, name), then, then);
    laptop.owner.restart();
    await laptop.owner.workspaces.diskUsage();
    return readdirSync(mirrors).length;
  }
  const task = await laptop.lead();
  await task.sh('c a');
  expect(await leftAfter(31)).toBe(1);
  await task.collect('');
  await task.keep();
  await task.remove();
  expect(await leftAfter(29)).toBe(1);
  expect(await leftAfter(31)).toBe(0);
  git(laptop.app, 'fsck', BRANCH);
  expect(await (await laptop.lead()).sh('cat a')).toBe('a');
});
