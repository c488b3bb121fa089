import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { commitFiles, createRemote, createRepository, git, writeFiles } from '../../support/repository.ts';
import { BRANCH, computer, withCheckout, withRemote } from './computer.ts';

const FILES = {
  '.gitignore': '*.log\n',
  'CLAUDE.md': 'Instructions\n',
  'billing/rates': 'confidential\n',
  'packages/core/index': 'core\n',
  'packages/ui/index': 'ui\n',
  'docs/guide': 'guide\n',
};

describe('folders inside a repository', () => {
  it('are shown in their layout, without the rest or its history', async () => {
    const { open, app } = withRemote(FILES);
    commitFiles(app, { 'packages/core/index': 'second\n' }, 'Mention something confidential');
    git(app, 'push');
    const task = await open({ dirs: [`${app}/packages/core`], readDirs: [`${app}/docs`] });
    expect(
      await task.sh(`pwd; cd ${app}; git status -s; find . -name .git -prune -o -type f -print | sort`),
    ).toBe([`${app}/packages/core`, './.gitignore', './docs/guide', './packages/core/index'].join('\n'));
    const objects = await task.sh('git cat-file --batch-all-objects --batch');
    expect(objects).toContain('guide');
    expect(objects).not.toMatch(/confidential|billing|Instructions/);
    for (const file of ['docs/new', 'new', 'packages/new']) {
      await expect(task.sh(`touch ${app}/${file}`)).rejects.toThrow('Read-only');
    }
  });

  it('give commits on the real base that touch only the writable ones', async () => {
    const { open, app, remote } = withRemote(FILES);
    const project = { dirs: [`${app}/packages/core`], readDirs: [`${app}/docs`] };
    const task = await open(project);
    await task.sh(`
      git update-index --add --cacheinfo 100644,$(echo x | git hash-object -w --stdin),billing/rates
      git commit -qm "Change what is hidden"
      git rm -q --cached ../../docs/guide; echo a >a; git add a; git commit -qm "Add é"
      rm index; touch a.log`);
    expect((await task.collect('Remove the index')).commits).toEqual(['Add é', 'Remove the index']);
    const first = (await task.land())!.commit;
    expect(git(remote, 'log', '--format=', '--name-status', `main..${BRANCH}`)).toBe(
      'D\tpackages/core/index\nA\tpackages/core/a',
    );

    await task.sh('echo b >b');
    await task.collect('Add b');
    await task.land();
    await task.remove();
    const again = await open(project);
    await again.sh('rm a b');
    await again.collect('Remove all');
    await again.land();
    expect(git(remote, 'rev-parse', `${BRANCH}~2`)).toBe(first);
    expect(git(remote, 'diff', '--name-status', 'main', BRANCH)).toBe('D\tpackages/core/index');
  });

  it('can be read-only within a writable whole', async () => {
    const { open, app } = withCheckout(FILES);
    const task = await open({ dirs: [app], readDirs: [`${app}/packages/ui`] });
    await expect(task.sh('touch packages/ui/new')).rejects.toThrow('Read-only');
    await expect(task.sh('mv packages moved')).rejects.toThrow('busy');
    await task.sh(
      'git rm -q --cached packages/ui/index; echo a >packages/a; git add packages/a; git commit -qm a',
    );
    await task.sh('echo b >b');
    expect(await task.collect('Rest')).toMatchObject({
      commits: ['a', 'Rest'],
      changedFiles: [{ path: 'b' }, { path: 'packages/a' }],
    });
  });

  it('can be writable within a read-only whole, and new', async () => {
    const { open, app } = withCheckout(FILES);
    writeFiles(app, { 'fresh/draft': 'uncommitted' });
    const task = await open({ dirs: [`${app}/fresh`], readDirs: [app] });
    expect(task.notes).toEqual([expect.stringContaining('began empty')]);
    expect(await task.sh('ls; cat ../CLAUDE.md; echo a >a')).toBe('Instructions');
    expect((await task.collect('Add a')).changedFiles).toMatchObject([{ path: 'fresh/a' }]);
  });

  it('are refused where the base has a link in their place', async () => {
    const { open, app, top } = withCheckout(FILES);
    symlinkSync(top, `${app}/link`);
    commitFiles(app, {});
    rmSync(`${app}/link`);
    writeFiles(app, { 'link/a': '' });
    await expect(open({ dirs: [`${app}/link`], readDirs: [app] })).rejects.toThrow('link is a link');
  });
});

it('shows a second repository read-only, as it is committed', async () => {
  const { open, app, code } = withCheckout();
  const library = createRepository(path.join(code, 'library'), { a: 'committed' });
  writeFiles(library, { a: 'uncommitted' });
  const task = await open({ dirs: [app, library] });
  expect(task.notes).toEqual([expect.stringContaining('one repository')]);
  expect(await task.sh(`cat ${library}/a`)).toBe('committed');
  await expect(task.sh(`touch ${library}/b`)).rejects.toThrow('Read-only');
});

describe('submodules', () => {
  const local = ['-c', 'protocol.file.allow=always'];

  function withSubmodules() {
    const owner = withRemote();
    const make = (name: string) => {
      const dir = createRepository(path.join(owner.top, name), { [`${name}.txt`]: name });
      createRemote(dir, path.join(owner.top, `forge/${name}.git`));
      return dir;
    };
    const add = (dir: string, url: string, folder: string) => {
      git(dir, ...local, 'submodule', 'add', url, folder);
      commitFiles(dir, {});
      git(dir, 'push');
    };
    make('inner');
    add(make('library'), '../inner.git', 'inner');
    add(owner.app, '../library.git', 'vendor/library');
    return { ...owner, add };
  }

  it('are there at every depth, read-only, and stay as they are recorded', async () => {
    const { open, project, app } = withSubmodules();
    writeFiles(app, { 'vendor/library/library.txt': 'uncommitted' });
    const task = await open(project);
    expect(task.notes).toEqual([]);
    expect(await task.sh('git status -s; cd vendor/library; cat library.txt inner/inner.txt')).toBe(
      'libraryinner',
    );
    expect(await task.sh('git submodule status --recursive')).not.toMatch(/^[-+]/m);
    await expect(task.sh('touch vendor/library/new')).rejects.toThrow('Read-only');
    await task.sh('echo a >a');
    expect((await task.collect('Add a')).changedFiles).toMatchObject([{ path: 'a' }]);

    const part = await open({ dirs: [`${app}/vendor`] }, 'two');
    expect(await part.sh('cat library/inner/inner.txt; echo b >b')).toBe('inner');
    expect((await part.collect('Add b')).changedFiles).toMatchObject([{ path: 'vendor/b' }]);
  });

  it("come from elsewhere than the repository's server only once the owner has set them up", async () => {
    const { add, app, top, remote, open, project } = withSubmodules();
    add(app, createRepository(path.join(top, 'private'), { diary: 'private' }), 'elsewhere');
    const other = computer();
    git(other.code, 'clone', remote);
    const task = await other.open({ repo: remote });
    expect(await task.sh('ls elsewhere; cat vendor/library/library.txt')).toBe('library');
    expect(task.notes).toEqual([expect.stringContaining('elsewhere is empty')]);
    expect(await (await open(project)).sh('ls elsewhere')).toBe('diary');
  });
});

describe('large files', () => {
  function withLargeFile() {
    const owner = withRemote();
    git(owner.app, 'lfs', 'install', '--local');
    git(owner.app, 'lfs', 'track', '*.bin');
    commitFiles(owner.app, { 'assets/old.bin': 'old content' });
    git(owner.app, 'push');
    return owner;
  }

  it('arrive as content, and leave as pointers with their content beside them', async () => {
    const { remote, app, open } = withLargeFile();
    const other = computer();
    other.grants.clones = [remote];
    const task = await other.open({ repo: remote, dirs: ['assets'] });
    expect(await task.sh('git status -s; cat old.bin; echo new content >new.bin')).toBe('old content');
    await task.collect('Add a large file');
    expect(await task.land()).toMatchObject({ place: 'remote', note: null });
    expect(git(remote, 'show', `${BRANCH}:assets/new.bin`)).toContain('oid sha256:');
    expect(await (await open({ dirs: [app] })).sh('cat assets/new.bin')).toBe('new content');
  });

  it('are kept with a local branch, and searched for secrets', async () => {
    const { app, open, project, secrets } = withLargeFile();
    secrets.push('dummy-key-0123456789');
    const task = await open(project);
    expect(await task.sh('git checkout -q -b other 2>&1; grep -rl lfs .git/hooks || :')).toBe('');
    await task.sh('echo dummy-key-0123456789 >new.bin');
    await expect(task.collect('Add a large file')).rejects.toThrow('keys or tokens');
    expect(await task.land()).toMatchObject({ place: 'local' });
    git(app, 'switch', BRANCH);
    expect(readFileSync(path.join(app, 'new.bin'), 'utf8')).toBe('dummy-key-0123456789\n');
  });
});
