import { existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { commitFiles, git } from '../support/repository.ts';
import { everyForge } from './contract.ts';
import { BRANCH, failureOf, plainWorld, script } from './worlds.ts';

const app = (first: string, last: string) => ({
  'app.txt': `${first}\ntwo\nthree\nfour\nfive\nsix\n${last}\n`,
});

describe('plain git', () => {
  everyForge('git', plainWorld);

  it.each(['sha1', 'sha256'])('fast-forwards where it can, with %s', async (format) => {
    const world = plainWorld(`--object-format=${format}`);
    const { forge, pull } = await world.opened();
    expect(await forge.merge(pull, world.head)).toEqual({ type: 'merged', commit: world.head });
    git(world.root, 'branch', '--force', 'main', world.base());
    world.commit('main', { 'later.txt': 'later\n' });
    expect((await forge.status(pull)).mergedAs).toBe(world.head);
  });

  it.each(['squash', 'rebase'])('tells a %s by hand, also once the branch is gone', async (how) => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    const head = world.commit(BRANCH, app('ONE', 'seven'));
    world.commit('main', app('one', 'SEVEN'));
    git(world.root, 'cherry-pick', world.head);
    if (how === 'rebase') world.push('main');
    expect((await forge.status(pull)).state).toBe('open');

    git(world.root, 'cherry-pick', head);
    if (how === 'squash') git(world.root, 'reset', '--soft', 'HEAD~2');
    const mergedAs = how === 'squash' ? commitFiles(world.root, {}) : git(world.root, 'rev-parse', 'HEAD');
    world.commit('main', app('changed since', 'SEVEN'));
    world.push(`:${BRANCH}`);
    git(world.bare, 'gc', '--quiet', '--prune=now');
    expect(await (await world.forgeAs('watcher')).status(pull)).toEqual({
      state: 'merged',
      head,
      mergedAs,
      closedBecause: null,
    });
  });

  it('counts a deleted branch whose commits are gone as closed', async () => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    world.push(`:${BRANCH}`);
    git(world.bare, 'gc', '--quiet', '--prune=now');
    expect((await forge.status(pull)).state).toBe('closed');
  });

  it("merges as the owner, and runs none of the repository's hooks or drivers", async () => {
    const world = plainWorld();
    const ran = path.join(world.dir, 'ran');
    const head = world.commit(BRANCH, {
      ...app('ONE', 'seven'),
      '.gitattributes': '* merge=own filter=own\n',
    });
    world.commit('main', { ...app('one', 'SEVEN'), '.gitattributes': '* merge=own filter=own\n' });
    for (const file of [`${world.dir}/.gitconfig`, `${world.root}/.git/config`]) {
      git(world.root, 'config', '--file', file, 'merge.own.driver', `touch ${ran}`);
      git(world.root, 'config', '--file', file, 'filter.own.smudge', `touch ${ran}; cat`);
    }
    script(`${world.root}/.git/hooks/pre-push`, `touch ${ran}`);
    const { forge, pull } = await world.opened();
    await forge.merge(pull, head);
    expect(git(world.bare, 'show', 'main:app.txt')).toBe(app('ONE', 'SEVEN')['app.txt'].trim());
    expect(git(world.bare, 'log', '-1', '--format=%an <%ce>', 'main')).toBe('owner <owner@example.com>');
    expect(existsSync(ran)).toBe(false);

    git(world.root, 'merge', '--message=Control', BRANCH);
    expect(existsSync(ran)).toBe(true);
  });

  it('finds the conflict between a change and a deletion', async () => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    world.commit(BRANCH, app('ONE', 'seven'));
    git(world.root, 'checkout', '--quiet', 'main');
    git(world.root, 'rm', '--quiet', 'app.txt');
    world.commit('main', {});
    expect((await forge.inspect(pull, [])).conflict).toBe(true);
  });

  it('loses nothing when the base moves during the merge', async () => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    git(world.root, 'checkout', '--quiet', 'main');
    const other = commitFiles(world.root, { 'other.txt': 'more\n' });
    world.push('main:other');
    world.hook('update', `rm "$0"; git update-ref refs/heads/main ${other}`);
    expect(await forge.merge(pull, world.head)).toEqual({ type: 'not-yet' });
    expect(await forge.merge(pull, world.head)).toMatchObject({ type: 'merged' });
    expect(git(world.bare, 'log', '-1', '--format=%P', 'main')).toBe(`${other} ${world.head}`);
  });

  it('takes a remote that is away for neither closed nor merged', async () => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    renameSync(world.bare, `${world.bare}.away`);
    expect((await failureOf(forge.status(pull))).retryAt).toBeGreaterThan(0);
    expect((await failureOf(forge.check())).message).toContain(world.bare);
  });

  it("never merges a forge's pull request behind its back", async () => {
    const world = plainWorld();
    const { forge, pull } = await world.opened();
    const failure = await failureOf(forge.merge({ ...pull, forge: 'gitea', number: 1 }, world.head));
    expect(failure.message).toContain('muster.forge');
  });

  it('shows a branch or a commit, and says that there are no issues', async () => {
    const world = plainWorld();
    const forge = await world.forgeAs('author');
    for (const name of [BRANCH, world.head, world.head.slice(0, 10)]) {
      expect(await forge.read(name)).toMatch(/Mend the login[^]*\+mended/);
    }
    for (const name of ['#12', '--output=x', '*', ''])
      expect(await forge.read(name)).toMatch(/with no issues/);
    world.commit(BRANCH, { 'large.txt': 'é\n'.repeat(100_000) });
    expect(Buffer.byteLength(await forge.read(BRANCH))).toBeLessThanOrEqual(64 * 1024);
  });
});
