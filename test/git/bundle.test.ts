import { statSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { receiveBundle } from '../../src/git/bundle.ts';
import { GitError } from '../../src/git/run.ts';
import { createStore, storeAt } from '../../src/git/store.ts';
import { commitFiles, createRepository, git } from '../support/repository.ts';
import { scratch } from './scratch.ts';

async function setUp(revisions: string) {
  const top = scratch();
  const app = createRepository(path.join(top, 'app'));
  const commit = commitFiles(app, { a: 'a' });
  const file = path.join(top, 'bundle');
  git(app, 'bundle', 'create', file, revisions);
  const store = storeAt(path.join(top, 'store'), { PATH: process.env.PATH });
  await createStore(store.dir, 'sha1');
  return { store, file, commit };
}

it('takes in the objects and gives the refs, but writes none', async () => {
  const { store, file, commit } = await setUp('main');
  expect(await receiveBundle(store, file)).toEqual(new Map([['refs/heads/main', commit]]));
  expect(git(store.dir, 'show', `${commit}:a`)).toBe('a');
  expect(git(store.dir, 'for-each-ref')).toBe('');
});

it('refuses commits whose history the store lacks', async () => {
  const { store, file } = await setUp('main~1..main');
  await expect(receiveBundle(store, file)).rejects.toThrow(GitError);
});

it('refuses a bundle that is cut short, and a file that is none', async () => {
  const { store, file } = await setUp('main');
  truncateSync(file, statSync(file).size - 30);
  await expect(receiveBundle(store, file)).rejects.toThrow(GitError);
  writeFileSync(file, 'gitdir: elsewhere\n\n');
  await expect(receiveBundle(store, file)).rejects.toThrow('not a git bundle');
});
