import path from 'node:path';
import { expect, it } from 'vitest';
import { describeCheckout } from '../../src/git/checkout.ts';
import { createRemote, createRepository, git } from '../support/repository.ts';
import { scratch } from './scratch.ts';

it('describes a checkout from a folder in it, without credentials', async () => {
  const top = scratch();
  const app = createRepository(path.join(top, 'app'), { 'src/index': '' });
  createRemote(app, path.join(top, 'app.git'));
  git(app, 'push', 'origin', 'main:trunk');
  git(app, 'remote', 'set-head', 'origin', 'trunk');
  git(app, 'remote', 'set-url', 'origin', 'https://owner:dummy@forge.invalid/team/app.git');
  git(app, 'switch', '-c', 'feature');
  expect(await describeCheckout(path.join(app, 'src'))).toEqual({
    root: app,
    relative: 'src',
    remote: 'https://forge.invalid/team/app.git',
    base: 'trunk',
  });
});

it('describes a repository with no commit and no remote', async () => {
  const app = createRepository(scratch(), {});
  expect(await describeCheckout(app)).toEqual({ root: app, relative: '', remote: null, base: 'main' });
});

it('gives null outside a repository', async () => {
  expect(await describeCheckout(scratch())).toBeNull();
});
