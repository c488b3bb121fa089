import { chmodSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { prepareDeploy } from '../../../src/node/deploys/prepare.ts';
import { scratch } from '../../git/scratch.ts';
import { commitFiles, createRemote, createRepository, git, writeFiles } from '../../support/repository.ts';

function site() {
  const top = scratch();
  const app = createRepository(path.join(top, 'app'), { version: '1' });
  const remote = createRemote(app, path.join(top, 'forge/app.git'));
  const dir = path.join(top, 'deploy');
  const ownerEnv = { PATH: process.env.PATH, HOME: top, GIT_CONFIG_NOSYSTEM: '1' };
  function push(files) {
    const commit = commitFiles(app, files);
    git(app, 'push', '-qf');
    return commit;
  }
  const prepare = (commit = null, after = null, bound = {}) =>
    prepareDeploy({
      dir,
      target: { repository: remote, branch: 'main', checkout: app, ...bound },
      commit,
      after,
      ownerEnv,
    });
  const checkout = path.join(dir, 'checkout');
  const read = (name) => readFileSync(path.join(checkout, name), 'utf8');
  return { top, app, remote, checkout, push, prepare, read };
}

const refusal = (words) => ({ type: 'refused', reason: expect.stringContaining(words) });

it('checks out exactly the commit, or the head, cleanly each time', async () => {
  const { checkout, push, prepare, read } = site();
  const [older, head] = [push({ version: '2' }), push({ version: '3' })];
  expect(await prepare()).toEqual({ type: 'ready', commit: head });
  writeFiles(checkout, { stray: 'stray' });
  expect(await prepare(older)).toEqual({ type: 'ready', commit: older });
  expect(read('version')).toBe('2');
  expect(git(checkout, 'status', '--short', '--ignored')).toBe('');
  expect(git(checkout, 'rev-parse', 'HEAD')).toBe(older);
});

it('refuses a commit that is not on the branch, and says what cannot be had', async () => {
  const { app, remote, prepare } = site();
  const commit = commitFiles(app, { version: 'unmerged' });
  git(app, 'push', '-q', 'origin', 'HEAD:other');
  git(app, 'update-ref', 'refs/remotes/origin/main', commit);
  for (const name of [commit, 'origin/main', '--all'])
    expect(await prepare(name)).toEqual(refusal('is not on main'));
  expect(await prepare(commit, null, { branch: 'other' })).toEqual({ type: 'ready', commit });
  expect(await prepare(null, null, { branch: 'gone' })).toEqual(refusal('has no branch gone'));
  renameSync(remote, `${remote}.away`);
  expect(await prepare()).toEqual(refusal('Could not check out'));
});

it('never lets an older commit follow a newer one', async () => {
  const { app, push, prepare } = site();
  const [older, newer] = [push({ version: '2' }), push({ version: '3' })];
  expect(await prepare(older, newer)).toEqual({ type: 'superseded', commit: older });
  for (const after of [older, newer, 'f'.repeat(40)])
    expect((await prepare(newer, after)).type).toBe('ready');
  git(app, 'push', '-qf', 'origin', `${older}:main`);
  expect(await prepare(null, newer)).toEqual({ type: 'superseded', commit: older });
});

it('stays with the bound repository when the checkout points elsewhere, or is gone', async () => {
  const { top, app, push, prepare } = site();
  const commit = push({ version: '2' });
  git(app, 'remote', 'remove', 'origin');
  const local = commitFiles(app, { version: 'other code' });
  createRemote(app, path.join(top, 'forge/other.git'));
  expect(await prepare()).toEqual({ type: 'ready', commit });
  expect(await prepare(null, null, { repository: app })).toEqual({ type: 'ready', commit: local });
  rmSync(app, { recursive: true });
  expect(await prepare()).toEqual({ type: 'ready', commit });
});

it('has submodules and large files, or is refused', async () => {
  const { top, app, remote, push, prepare, read } = site();
  const library = createRepository(path.join(top, 'library'), { code: 'library' });
  const served = createRemote(library, path.join(top, 'forge/library.git'));
  git(app, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', '../library.git', 'vendor/library');
  git(app, 'lfs', 'install', '--local');
  git(app, 'lfs', 'track', '*.bin');
  push({ 'large.bin': 'content' });
  const cloned = { checkout: undefined };
  expect(await prepare(null, null, cloned)).toMatchObject({ type: 'ready' });
  expect([read('vendor/library/code'), read('large.bin')]).toEqual(['library', 'content']);
  rmSync(served, { recursive: true });
  expect(await prepare(null, null, cloned)).toEqual(refusal('the submodule vendor/library'));
  rmSync(path.join(remote, 'lfs'), { recursive: true });
  expect(await prepare(null, null, cloned)).toMatchObject({ type: 'refused' });
  expect(await prepare()).toMatchObject({ type: 'ready' });
  expect([read('vendor/library/code'), read('large.bin')]).toEqual(['library', 'content']);
});

it("runs none of the owner's hooks", async () => {
  const { top, app, prepare } = site();
  const ran = path.join(top, 'ran');
  writeFiles(top, {
    '.gitconfig': `[core]\nhooksPath = ${top}/hooks\n`,
    'hooks/reference-transaction': `#!/bin/sh\ntouch ${ran}\n`,
  });
  chmodSync(path.join(top, 'hooks/reference-transaction'), 0o755);
  expect((await prepare()).type).toBe('ready');
  expect(existsSync(ran)).toBe(false);
  git(app, '-c', `include.path=${top}/.gitconfig`, 'branch', 'control');
  expect(existsSync(ran)).toBe(true);
});
