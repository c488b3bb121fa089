import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { WorkspaceError } from '../../../src/node/workspaces/workspace.ts';
import { commitFiles, createRepository, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, computer, withCheckout, withRemote } from './computer.ts';

const fingerprint = (dir: string) =>
  execFileSync('sh', ['-c', 'find . -type f -exec cksum {} + | sort'], { cwd: dir, encoding: 'utf8' });

function pushFromElsewhere(remote: string, files: Record<string, string>) {
  const other = `${remote}-other`;
  if (!existsSync(other)) git('/', 'clone', remote, other);
  const commit = commitFiles(other, files);
  git(other, 'push');
  return commit;
}

describe('a workspace', () => {
  it("goes from the remote's fresh base to a pushed branch, and leaves the checkout as it was", async () => {
    const { open, project, app, remote, dir } = withRemote();
    const base = pushFromElsewhere(remote, { 'new.txt': 'new\n' });
    writeFiles(app, { 'README.md': 'edited\n', 'draft.txt': 'draft\n' });
    const before = fingerprint(app);

    const task = await open(project);
    expect(await task.sh('pwd; ls; cat README.md; git branch --show-current; git status -s')).toBe(
      [app, 'README.md', 'new.txt', 'A project', BRANCH].join('\n'),
    );
    const made = await task.sh(
      'echo a >a; git add a; git commit -qnm "Add a"; git rev-parse HEAD; echo b >new.txt',
    );
    const work = await task.collect('Change the rest');
    expect(work).toMatchObject({
      commits: ['Add a', 'Change the rest'],
      changedFiles: [
        { path: 'a', added: 1, removed: 0 },
        { path: 'new.txt', added: 1, removed: 1 },
      ],
      diff: expect.stringContaining('-new\n+b\n'),
    });

    const landing = await task.land();
    const commit = git(remote, 'rev-parse', BRANCH);
    expect(landing).toEqual({
      branch: BRANCH,
      commit,
      base: 'main',
      refused: false,
      place: 'remote',
      location: remote,
      note: null,
    });
    expect(await task.land()).toEqual(landing);
    expect(git(remote, 'rev-parse', `${BRANCH}~1`, `${BRANCH}~2`)).toBe(`${made}\n${base}`);
    const signed = 'owner owner@example.com owner Muster-Agent: build/laptop';
    const format = '--format=%an %ae %cn %(trailers:separator=;)';
    expect(git(remote, 'log', format, `main..${BRANCH}`)).toBe(`${signed}\n${signed}`);

    await task.remove();
    expect(readdirSync(path.join(dir, 'tasks'))).toEqual([]);
    expect(fingerprint(app)).toBe(before);
  });

  it("shows none of the owner's stashes, other branches and unpushed commits, nor another task's", async () => {
    const { open, project, app } = withRemote();
    const unpushed = commitFiles(app, { a: 'unpushed' });
    git(app, 'switch', '-c', 'private');
    const branched = commitFiles(app, { a: 'private' });
    writeFiles(app, { a: 'stashed' });
    git(app, 'stash');
    const first = await open(project);
    await first.sh('echo x >x');
    await first.collect('Add x');
    const landed = (await first.land())!.commit;
    await first.keep();

    const second = await open(project, 'two');
    const seen = await second.sh('git cat-file --batch-all-objects --batch-check');
    expect(seen).toContain(git(app, 'rev-parse', 'origin/main'));
    for (const id of [unpushed, branched, landed, git(app, 'rev-parse', 'stash')])
      expect(seen).not.toContain(id);
    await expect(second.sh('touch "$(cat .git/objects/info/alternates)/x"')).rejects.toThrow('Read-only');
  });

  it('keeps two tasks in one repository apart', async () => {
    const { open, project, remote } = withRemote();
    const names = ['one', 'two', 'three'];
    await Promise.all(
      names.map(async (name) => {
        const task = await open(project, name);
        await task.sh(`echo x >${name}`);
        await task.collect(name);
        await task.land();
      }),
    );
    for (const name of names) expect(git(remote, 'diff', '--name-only', 'main', `muster/${name}`)).toBe(name);
  });

  it('has nothing to land when the session changed nothing', async () => {
    const { open, project } = withRemote();
    const task = await open(project);
    expect(await task.collect('Nothing')).toMatchObject({ commits: [], changedFiles: [], diff: null });
    expect([await task.land(), await task.keep()]).toEqual([null, null]);
    await task.remove();
  });

  it('commits as the agent where the owner has no identity', async () => {
    const { open, project, app, home } = withCheckout();
    rmSync(path.join(home, '.gitconfig'));
    const task = await open(project);
    await task.sh('echo x >x');
    await task.collect('Add x');
    await task.land();
    expect(git(app, 'log', '-1', '--format=%an', BRANCH)).toBe('build/laptop');
  });
});

describe('the base', () => {
  it('is the last known one while the remote cannot be reached', async () => {
    const { open, project, remote, app } = withRemote();
    const known = git(app, 'rev-parse', 'HEAD');
    const fresh = pushFromElsewhere(remote, { a: 'a' });
    commitFiles(app, { unpushed: 'x' });
    renameSync(remote, `${remote}.away`);
    const first = await open(project);
    expect(await first.sh('git rev-parse HEAD')).toBe(known);
    expect(first.notes).toEqual([expect.stringMatching(/could not be reached.*last known main/)]);

    renameSync(`${remote}.away`, remote);
    await open(project, 'two');
    renameSync(remote, `${remote}.away`);
    expect(await (await open(project, 'three')).sh('git rev-parse HEAD')).toBe(fresh);
  });

  it("is the project's base branch, and one that does not exist is named", async () => {
    const { open, project, app } = withRemote();
    git(app, 'switch', '-c', 'next');
    const next = commitFiles(app, { a: 'a' });
    git(app, 'push', 'origin', 'next');
    expect(await (await open({ ...project, base: 'next' })).sh('git rev-parse HEAD')).toBe(next);
    await expect(open({ ...project, base: '--nope' }, 'two')).rejects.toThrow('has no branch --nope');
  });

  it('is not published for the owner where the remote lacks it', async () => {
    const { open, project, app, remote } = withRemote();
    git(app, 'switch', '-c', 'private');
    commitFiles(app, { a: 'a' });
    const task = await open({ ...project, base: 'private' });
    await task.sh('echo x >x');
    await task.collect('Add x');
    expect(await task.land()).toMatchObject({ place: 'local', note: expect.stringContaining('Not pushed') });
    expect(git(remote, 'branch', '--format=%(refname:short)')).toBe('main');
  });

  const shapes: Record<string, (owner: ReturnType<typeof computer>) => string> = {
    'an empty repository': ({ code }) => createRepository(path.join(code, 'app'), {}),
    'a detached HEAD with no branch': ({ code }) => {
      const app = createRepository(path.join(code, 'app'));
      git(app, 'switch', '--detach');
      git(app, 'branch', '-D', 'main');
      return app;
    },
    'a linked worktree': ({ code, top }) => {
      git(createRepository(path.join(top, 'app')), 'worktree', 'add', path.join(code, 'linked'));
      return path.join(code, 'linked');
    },
    'a shallow clone': ({ code, top }) => {
      const origin = createRepository(path.join(top, 'app'));
      commitFiles(origin, { a: 'a' });
      git(code, 'clone', '--depth=1', `file://${origin}`);
      return path.join(code, 'app');
    },
    'a SHA-256 repository': ({ code }) => {
      git(code, 'init', '--object-format=sha256', '-b', 'trunk', 'app');
      commitFiles(path.join(code, 'app'), { a: 'a' });
      return path.join(code, 'app');
    },
    'a folder with spaces and quotes in its name': ({ code }) =>
      createRepository(path.join(code, `it's "my" app é`)),
  };

  it.each(Object.keys(shapes))('can be %s', async (shape) => {
    const owner = computer();
    const app = shapes[shape]!(owner);
    const task = await owner.open({ dirs: [app] });
    await task.sh('echo x >x');
    expect(await task.collect('Add x')).toMatchObject({ commits: ['Add x'], changedFiles: [{ path: 'x' }] });
    expect(await task.land()).toMatchObject({ note: null });
    await task.keep();
    expect(git(app, 'show', `${BRANCH}:x`)).toBe('x');
    git(app, 'fsck');
    await task.remove();

    const again = await owner.open({ dirs: [app] });
    await again.sh('echo y >>x');
    expect((await again.collect('Add y')).commits).toEqual(['Add x', 'Add y']);
    expect(await again.land()).toMatchObject({ branch: BRANCH, note: null });
  });
});

describe('opening again', () => {
  it('finds everything as it was, also with the locks of a crash', async () => {
    const owner = withRemote();
    const first = await owner.open(owner.project);
    await first.sh('echo a >a');
    await first.collect('Add a');
    await first.sh('echo b >b; touch .git/index.lock .git/refs/heads/muster/one.lock');
    owner.restart();

    const second = await owner.open(owner.project);
    expect(await second.land()).toMatchObject({ place: 'remote' });
    await second.sh('git add b; git commit -qm "Add b"');
    expect((await second.collect('Rest')).commits).toEqual(['Add a', 'Add b']);
  });

  it('makes a half-made workspace anew, past a lock in the mirror', async () => {
    const owner = withRemote();
    await (await owner.open(owner.project)).sh('rm README.md .git/HEAD');
    const only = (name: string) => path.join(owner.dir, name, readdirSync(path.join(owner.dir, name))[0]!);
    rmSync(path.join(only('tasks'), 'workspace.json'));
    writeFileSync(path.join(only('mirrors'), 'refs/base.lock'), '');
    pushFromElsewhere(owner.remote, { a: 'a' });
    owner.restart();
    expect(await (await owner.open(owner.project)).sh('ls')).toBe('README.md\na');
  });

  it('goes on from what another computer pushed', async () => {
    const { open, project, remote } = withRemote();
    const first = await open(project);
    await first.sh('echo a >a');
    await first.collect('Add a');
    const pushed = (await first.land())!.commit;
    pushFromElsewhere(remote, { later: 'later' });

    const other = computer();
    git(other.code, 'clone', remote);
    const second = await other.open({ repo: remote });
    await second.sh('git merge -q --no-edit main; echo b >b');
    const work = await second.collect('Add b');
    expect(work.changedFiles.map((file) => file.path)).toEqual(['a', 'b']);
    expect(await second.land()).toMatchObject({ place: 'remote' });
    expect(git(remote, 'rev-parse', `${BRANCH}~2`)).toBe(pushed);
  });

  it('can be stopped, and then leaves nothing', async () => {
    const { workspaces, folders, project, dir } = withRemote();
    const stop = new AbortController();
    const request = { task: 'one', branch: BRANCH, agent: 'build/laptop', folders: await folders(project) };
    const opening = workspaces.open({ ...request, signal: stop.signal });
    setImmediate(() => stop.abort(new Error('stopped')));
    await expect(opening).rejects.toThrow('stopped');
    expect(readdirSync(path.join(dir, 'tasks'))).toEqual([]);
  });
});

describe('removing', () => {
  it('waits until every commit is somewhere else, and then frees the disk', async () => {
    const { open, project, workspaces, app } = withCheckout();
    const task = await open(project);
    await task.sh('mkdir .git/big; head -c 3000000 /dev/urandom >.git/big/file; chmod a-w .git/big');
    await task.sh(`ln -s ${app} link; git add link; git commit -qm Link`);
    await expect(task.remove()).rejects.toThrow(WorkspaceError);
    await task.collect('Rest');
    await expect(task.remove()).rejects.toThrow('nowhere else');
    expect(await workspaces.diskUsage()).toBeGreaterThan(3e6);

    await task.keep();
    await task.remove();
    await task.remove();
    expect(await workspaces.diskUsage()).toBeLessThan(1e6);
    expect(git(app, 'log', '--format=%s', BRANCH)).toBe('Link\nBegin');
  });
});
