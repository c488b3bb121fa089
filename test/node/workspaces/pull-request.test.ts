import { readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { forPullRequest } from '../../../src/node/workspaces/folders.ts';
import { HeadMoved, WorkspaceError } from '../../../src/node/workspaces/workspace.ts';
import { commitFiles, type Files, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, computer, withCheckout } from './computer.ts';
import { changed, team } from './team.ts';

const text = (first: string, last = '9') => `${first}\n2\n3\n4\n5\n6\n7\n8\n${last}\n`;

/** A pushed branch that people add to, and another computer to watch it from. */
function pullRequest(view = 'whole', files: Files = { 'lib/text': text('ours') }) {
  const { laptop, join, origin } = team({ view, remote: true }, { 'lib/image': Buffer.from([0, 1]) });
  const { owner, app } = join();
  git(laptop.app, 'branch', BRANCH);
  function push(branch: string, pushed: Files, subject = `Change ${branch}`) {
    git(laptop.app, 'checkout', '-q', branch);
    const commit = commitFiles(laptop.app, pushed, subject);
    git(laptop.app, 'push', '-qf', 'origin', branch);
    return commit;
  }
  push(BRANCH, { theirs: 'by a person\n' }, 'Add a file elsewhere');
  const at = push(BRANCH, files, 'Do the task');
  const project = {
    dirs: [view === 'partial' ? path.join(app, 'lib') : app],
    readDirs: view === 'whole' ? [] : [path.join(app, 'lib/vendor')],
  };
  async function watch(commit = at, task = 'round') {
    const workspace = await owner.open(project, task, BRANCH, { at: commit });
    return { ...workspace, sh: (script: string) => workspace.sh(`cd ${app}/lib; ${script}`) };
  }
  const read = (revision: string) => git(origin, 'rev-parse', revision);
  const file = (name: string) => git(origin, 'show', `${BRANCH}:${name}`);
  return { origin, author: laptop.app, app, at, push, watch, read, file };
}

describe.each(['whole', 'partial', 'guarded'])('a pull request in a %s view', (view) => {
  it('shows the change within its folders, and adds a fix on top', async () => {
    const { origin, app, at, push, watch, read } = pullRequest(view);
    push('main', { 'lib/later': 'later\n' });
    git(app, 'checkout', '-qb', BRANCH);
    commitFiles(app, { 'lib/kept': 'kept\n' });
    const workspace = await watch();
    const { diff, changedFiles } = await workspace.change();
    expect(changedFiles.map((each) => each.path)).toEqual(
      view === 'partial' ? ['lib/text'] : ['lib/text', 'theirs'],
    );
    expect(diff.includes('by a person')).toBe(view !== 'partial');
    expect(await workspace.collect('Nothing')).toMatchObject({ commits: [], tip: null });
    expect(await workspace.land()).toBeNull();

    await workspace.sh('test ! -e kept; test ! -e later; echo fix >fix');
    const { commits, tip } = await workspace.collect('Fix the check');
    expect(commits).toEqual(['Fix the check']);
    const landing = { commit: tip, base: 'main', refused: false, place: 'remote' };
    expect(await workspace.land()).toMatchObject(landing);
    expect(await workspace.land()).toMatchObject(landing);
    expect(read(`${BRANCH}^@`)).toBe(at);
    expect(changed(origin)).toBe('lib/fix lib/text theirs');
  });

  it('never rewrites what was pushed, however often the session amends', async () => {
    const { origin, watch, read, file } = pullRequest(view);
    const workspace = await watch();
    for (const round of ['first', 'second']) {
      const before = read(BRANCH);
      await workspace.sh(`echo ${round} >fix; git add fix; git commit -q --amend -m Amended`);
      await workspace.collect('');
      await workspace.land();
      expect(read(`${BRANCH}^@`)).toBe(before);
      expect(file('lib/fix')).toBe(round);
    }
    expect(changed(origin)).toBe('lib/fix lib/text theirs');
  });

  it('lands a resolved conflict with the real base as a parent', async () => {
    const { origin, at, push, watch, read, file } = pullRequest(view);
    const workspace = await watch();
    const base = push('main', {
      'lib/text': text('base', 'end'),
      outside: 'new\n',
      'lib/vendor/code': 'new\n',
    });
    const outcome = { conflicts: ['lib/text'], outside: [] };
    expect(await workspace.mergeBase()).toEqual(outcome);
    expect(await workspace.sh('git diff --name-only --diff-filter=U; cat vendor/code')).toBe('lib/text\nnew');
    await workspace.sh("sed -i '/^[<=>]/d' text");
    expect(await workspace.mergeBase()).toEqual(outcome);
    await workspace.sh('git add text; git commit -q --no-edit; echo fix >fix');
    expect((await workspace.collect('Fix more')).commits).toEqual([`Merge main into ${BRANCH}`, 'Fix more']);
    await workspace.land();
    expect(read(`${BRANCH}^^@`)).toBe(`${at}\n${base}`);
    expect(file('lib/text')).toBe(text('ours\nbase', 'end').trim());
    expect(changed(origin)).toBe('lib/fix lib/text theirs');
  });

  it('merges a base that does not conflict by itself', async () => {
    const { origin, at, push, watch, read } = pullRequest(view);
    const workspace = await watch();
    expect(await workspace.mergeBase()).toEqual({ conflicts: [], outside: [] });
    expect((await workspace.collect('')).tip).toBeNull();
    const base = push('main', { outside: 'new\n' });
    expect(await workspace.mergeBase()).toEqual({ conflicts: [], outside: [] });
    await workspace.collect('');
    await workspace.land();
    expect(read(`${BRANCH}^@`)).toBe(`${at}\n${base}`);
    expect(changed(origin)).toBe('lib/text theirs');
  });

  it('does not claim a merge that the session gave up', async () => {
    const { at, push, watch, read } = pullRequest(view);
    push('main', { 'lib/text': text('base'), 'lib/new': 'new\n' });
    const workspace = await watch();
    await workspace.mergeBase();
    await workspace.sh('git merge --abort; echo fix >fix');
    await workspace.collect('Fix');
    await workspace.land();
    expect(read(`${BRANCH}^@`)).toBe(at);
  });
});

describe('conflicts', () => {
  it('are not pushed with their markers', async () => {
    const { at, push, watch, read } = pullRequest('partial');
    push('main', { 'lib/text': text('base') });
    const workspace = await watch();
    await workspace.mergeBase();
    await workspace.sh('git commit -qam Merge');
    await expect(workspace.collect('')).rejects.toThrow('in lib/text are not resolved');
    await expect(workspace.land()).rejects.toThrow('in lib/text are not resolved');
    expect(read(BRANCH)).toBe(at);
  });

  it('in a binary file wait until a side is chosen', async () => {
    const { push, watch, read } = pullRequest('partial', { 'lib/image': Buffer.from([0, 2]) });
    push('main', { 'lib/image': Buffer.from([0, 3]) });
    const workspace = await watch();
    await workspace.mergeBase();
    await expect(workspace.collect('')).rejects.toThrow('in lib/image are not resolved');
    await workspace.sh('git checkout -q --theirs image');
    await workspace.collect('Take the newer image');
    await workspace.land();
    expect(read(`${BRANCH}:lib/image`)).toBe(read('main:lib/image'));
  });

  it('over a deleted file can be resolved by deleting it', async () => {
    const { origin, author, push, watch } = pullRequest('partial');
    git(author, 'checkout', '-q', 'main');
    git(author, 'rm', '-q', 'lib/text');
    push('main', {});
    const workspace = await watch();
    expect((await workspace.mergeBase()).conflicts).toEqual(['lib/text']);
    await expect(workspace.collect('')).rejects.toThrow('in lib/text are not resolved');
    await workspace.sh('rm text');
    await workspace.collect('Delete the text');
    await workspace.land();
    expect(changed(origin)).toBe('theirs');
  });

  it('do not let the base put a link in the place of a folder that is shown', async () => {
    const { author, push, watch } = pullRequest('guarded');
    const elsewhere = writeFiles(path.join(author, '../elsewhere'), { private: 'private' });
    git(author, 'checkout', '-q', 'main');
    rmSync(path.join(author, 'lib/vendor'), { recursive: true });
    symlinkSync(elsewhere, path.join(author, 'lib/vendor'));
    push('main', {});
    const workspace = await watch();
    await expect(workspace.mergeBase()).rejects.toThrow('Could not merge the base');
    expect(await workspace.sh('ls vendor; git status --short')).toBe('code');
  });

  it('outside the writable folders are named, and nothing is merged', async () => {
    const all = (word: string) => ({ 'lib/text': text(word), 'lib/vendor/code': word, outside: word });
    const { push, watch } = pullRequest('partial', all('ours'));
    push('main', all('base'));
    const workspace = await watch();
    expect(await workspace.mergeBase()).toEqual({
      conflicts: ['lib/text'],
      outside: ['lib/vendor/code', 'outside'],
    });
    expect((await workspace.collect('')).tip).toBeNull();
  });
});

describe("a pull request's branch", () => {
  it('gets a rebase as a merge', async () => {
    const { origin, at, push, watch, read } = pullRequest();
    const base = push('main', { outside: 'new\n' });
    const workspace = await watch();
    await workspace.sh('git rebase -q main');
    await workspace.collect('');
    await workspace.land();
    expect(read(`${BRANCH}^@`)).toBe(`${at}\n${base}`);
    expect(changed(origin)).toBe('lib/text theirs');
  });

  it('that has moved or gone is told apart from a remote that does not answer', async () => {
    const { origin, push, watch } = pullRequest();
    push(BRANCH, { more: 'more\n' });
    await expect(watch()).rejects.toThrow(HeadMoved);
    git(origin, 'branch', '-D', BRANCH);
    await expect(watch()).rejects.toThrow(new HeadMoved(`The branch ${BRANCH} was deleted.`));
    renameSync(origin, `${origin}.away`);
    const failure = await watch().catch((error) => error);
    expect(failure).toBeInstanceOf(WorkspaceError);
    expect(failure).not.toBeInstanceOf(HeadMoved);
  });

  it.each([
    ['was deleted', ['-D', BRANCH]],
    ['was changed elsewhere', ['-f', BRANCH, `${BRANCH}^`]],
  ])('that %s meanwhile is left so, and the fix is kept', async (cause, change) => {
    const { origin, app, watch } = pullRequest();
    const workspace = await watch();
    await workspace.sh('echo fix >fix');
    const { tip } = await workspace.collect('Fix');
    git(origin, 'branch', ...change);
    const before = git(origin, 'show-ref');
    expect(await workspace.land()).toMatchObject({ refused: true, note: expect.stringContaining(cause) });
    expect(git(origin, 'show-ref')).toBe(before);
    expect(git(app, 'rev-parse', BRANCH)).toBe(tip);
  });

  it("replaces an earlier holder's late push only if told of it", async () => {
    const { laptop, join, origin } = team();
    const [earlier, later] = [await laptop.lead(), await join().lead()];
    await earlier.sh('c first');
    await later.sh('c second');
    const { tip } = await earlier.collect('');
    await later.collect('');
    await earlier.land();
    expect(await later.land()).toMatchObject({ refused: true });
    expect(await later.land({ replaces: [tip] })).toMatchObject({ refused: false, place: 'remote' });
    expect(changed(origin)).toBe('lib/second');
  });
});

it('discards a workspace whatever it holds, open or not', async () => {
  const owner = withCheckout();
  const [open, closed] = [await owner.open(owner.project, 'one'), await owner.open(owner.project, 'two')];
  for (const workspace of [open, closed]) await workspace.sh('git commit -q --allow-empty -m Work');
  await expect(owner.workspaces.discard('two')).rejects.toThrow('is open');
  await expect(closed.remove()).rejects.toThrow('nowhere else');
  await open.discard();
  for (const task of ['two', 'unknown']) await owner.workspaces.discard(task);
  expect(readdirSync(path.join(owner.dir, 'tasks'))).toEqual([]);
});

it('reads a folder without git for a pull request while a task works in it', async () => {
  const owner = computer();
  const notes = writeFiles(path.join(owner.code, 'notes'), { 'old/text': 'text' });
  const project = { dirs: [notes], readDirs: [path.join(notes, 'old')] };
  await owner.open(project, 'task');
  await expect(owner.open(project, 'other')).rejects.toThrow('Another task');
  const folders = forPullRequest(await owner.folders(project));
  const review = await owner.open(project, 'review', BRANCH, { folders });
  expect(await review.sh('cat old/text')).toBe('text');
  await expect(review.sh('touch new')).rejects.toThrow('Read-only');
});
