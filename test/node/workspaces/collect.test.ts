import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { commitFiles, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, withCheckout, withRemote } from './computer.ts';

const HELPERS = 'c() { echo "${2:-$1}" >$1; git add $1; git commit -qm "$1"; };';
const CONFLICT = 'git switch -qc side; c a side; git switch -q -; c a ours;';

describe('whatever a session did with git, its work ends on the base', () => {
  it.each([
    ['switched to a new branch', 'c a; git switch -qc other; c b', 'a b'],
    ['worked on a branch of its own and went back', 'git switch -qc other; c a; git switch -q main', 'a'],
    ['went back to the base and wrote more', 'c a; git switch -q main; echo b >b', 'a b'],
    ['went to look at an old commit', 'c a; git switch -q --detach HEAD~2', 'a'],
    ['committed on the base branch', 'git switch -q main; c a', 'a'],
    ['amended its commit', 'c a; git mv a b; git commit -q --amend -m b', 'b'],
    ['amended the base', 'echo a >a; git add a; git commit -q --amend -m a', 'a'],
    ['rebased', 'git switch -qc side; c a; git switch -q -; c b; git rebase -q side', 'a b'],
    ['left a merge half done', `${CONFLICT} git merge side || :`, 'a'],
    ['left a rebase half done', `${CONFLICT} c b; git rebase side || :`, 'a b'],
    ['began the history anew', 'rm -rf .git; git init -q; git add .; c a', 'a'],
    ['deleted .git', 'rm -rf .git; echo a >a', 'a'],
    ['made a repository inside', 'git init -q inner; cd inner; c a', 'inner/a'],
    ['switched its hooks off', 'git config core.hooksPath none; c a; c b', 'a b'],
  ])('%s', async (_, script, files) => {
    const { open, project, app } = withCheckout();
    const base = commitFiles(app, { second: 'second' });
    const task = await open(project);
    await task.sh(HELPERS + script);
    const work = await task.collect('Rest');
    expect(work.changedFiles.map((file) => file.path).join(' ')).toBe(files);
    expect(work.notes?.join().includes('conflict markers')).toBe(script.includes(CONFLICT));
    expect((await task.collect('Again')).commits).toEqual(work.commits);
    await task.land();
    expect(git(app, 'merge-base', 'main', BRANCH)).toBe(base);
    expect(git(app, 'log', '--invert-grep', '--grep=^Muster-Agent: build/laptop$', `main..${BRANCH}`)).toBe(
      '',
    );
    await task.remove();
  });
});

describe('collecting', () => {
  it('commits nothing that the repository or the owner ignores', async () => {
    const { open, project, app, home } = withCheckout({ '.gitignore': '*.log\n' });
    writeFiles(app, { '.git/info/exclude': 'local\n' });
    writeFiles(home, { '.config/git/ignore': '*.swp\n' });
    const task = await open(project);
    await task.sh('touch a.log local a.swp kept');
    expect((await task.collect('Rest')).changedFiles).toEqual([{ path: 'kept', added: 0, removed: 0 }]);
  });

  it('lists renamed, binary and oddly named files, and leaves out a diff past 5 MiB', async () => {
    const { open, project } = withCheckout();
    const task = await open(project);
    await task.sh(String.raw`mv README.md "read é.md"; printf '\0\1' >binary; echo x >"$(printf 'a\tb')"`);
    expect(await task.collect('# $(Odd) "files"')).toMatchObject({
      commits: ['# $(Odd) "files"'],
      changedFiles: [{ path: 'a\tb', added: 1 }, { path: 'binary', added: 0 }, { path: 'read é.md' }],
      diff: expect.stringContaining('read é.md'),
    });
    await task.sh('seq 1000000 >long');
    expect(await task.collect('Long')).toMatchObject({ commits: { length: 2 }, diff: null });
  });

  it("runs a session's hooks and configuration only inside the sandbox", async () => {
    const { open, project, top } = withRemote();
    const task = await open(project);
    const mark = path.join(top, 'ran');
    await task.sh(`
      printf '#!/bin/sh\ntouch ${mark}; cat\n' >.git/mark; chmod +x .git/mark
      for hook in pre-commit post-commit pre-push reference-transaction; do cp .git/mark .git/hooks/$hook; done
      git config filter.mark.clean .git/mark; echo '* filter=mark' >.gitattributes`);
    await task.collect('Rest');
    await task.land();
    await task.keep();
    expect(existsSync(mark)).toBe(false);

    const clone = task.mounts.find(({ writable }) => writable)!.source;
    git(clone, 'hash-object', '.gitattributes');
    expect(existsSync(mark)).toBe(true);
  });

  it('refuses a commit that would write into .git', async () => {
    const { open, project } = withCheckout();
    const task = await open(project);
    await task.sh(String.raw`
      bad=$(printf '040000 tree %s\t.git\n' $(git rev-parse HEAD^{tree}) | git mktree)
      git reset -q --soft $(git commit-tree -p $(git commit-tree -p HEAD -m Bad $bad) -m Good HEAD^{tree})`);
    await expect(task.collect('Rest')).rejects.toThrow('hasDotgit');
    expect(await task.land()).toBeNull();
  });
});

describe('a known secret', () => {
  const SECRET = 'dummy-key-0123456789';

  it.each([
    ['a file', `echo ${SECRET} >a`],
    ['a binary file', `(head -c 65500 /dev/zero; echo ${SECRET}) >a`],
    ['a message', `git commit -q --allow-empty -m Note -m ${SECRET}`],
    ["a file's name", `touch ${SECRET}`],
    ['an earlier commit', `echo ${SECRET} >a; git add a; git commit -qm a; echo gone >a`],
  ])('in %s stays on this computer', async (_, script) => {
    const { open, project, remote, secrets } = withRemote();
    const task = await open(project);
    await task.sh(script);
    secrets.push(SECRET);
    await expect(task.collect('Rest')).rejects.toThrow('keys or tokens');
    expect(await task.land()).toMatchObject({
      place: 'local',
      note: expect.stringContaining('keys or tokens'),
    });
    expect(git(remote, 'branch', '--list', BRANCH)).toBe('');

    secrets.pop();
    expect(await task.land()).toMatchObject({ place: 'remote' });
  });

  it('that the task takes out of the base is not shown in a diff', async () => {
    const { open, project, secrets } = withRemote({ a: `${SECRET}\n` });
    secrets.push(SECRET, '');
    const task = await open(project);
    await task.sh('echo gone >a');
    expect(await task.collect('Remove the key')).toMatchObject({ commits: ['Remove the key'], diff: null });
    expect(await task.land()).toMatchObject({ place: 'remote' });
  });
});
