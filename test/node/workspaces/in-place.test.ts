import { readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { computer } from './computer.ts';

function withNotes() {
  const owner = computer();
  const notes = writeFiles(path.join(owner.code, 'notes'), { list: 'old\n', 'a/b/c': '' });
  return Object.assign(owner, { notes, project: { dirs: [notes] } });
}

const isRepository = (dir: string) => {
  try {
    return git(dir, 'rev-parse', '--absolute-git-dir').startsWith(dir);
  } catch {
    return false;
  }
};

describe('a folder without git', () => {
  it('is worked on in place, and left with nothing but the changes', async () => {
    const { open, project, notes } = withNotes();
    const task = await open(project);
    await task.sh('echo new >list');
    expect(await task.collect('Rest')).toMatchObject({ commits: [], diff: null });
    expect(await task.land()).toBeNull();
    await task.remove();
    expect(readFileSync(path.join(notes, 'list'), 'utf8')).toBe('new\n');
    expect(readdirSync(notes)).toEqual(['a', 'list']);
  });

  it('takes one task at a time, also where folders only overlap', async () => {
    const { open, project, notes, workspaces, folders, code } = withNotes();
    const inner = await folders({ dirs: [`${notes}/a`] });
    expect(workspaces.reserve('two', inner)).toBeNull();
    await expect(open(project)).rejects.toThrow('one task at a time');
    workspaces.unreserve('two');

    const task = await open(project);
    await task.sh('true');
    expect(workspaces.reserve('two', inner)).toContain(notes);
    expect(workspaces.reserve('two', await folders(project))).toContain(notes);
    expect(
      workspaces.reserve('three', await folders({ dirs: [writeFiles(`${code}/notes-2`, {})] })),
    ).toBeNull();
    task.release();
    expect(workspaces.reserve('two', inner)).toBeNull();
  });

  it('is refused if it holds a repository, however deep', async () => {
    const { open, project, notes } = withNotes();
    const deep = createRepository(path.join(notes, 'a/b/d/e/f/g/h'));
    await expect(open(project)).rejects.toThrow(`holds the repository ${deep}`);
    expect(isRepository(deep)).toBe(true);
  });

  it('is refused once a link has taken its place', async () => {
    const { workspaces, folders, project, notes, home } = withNotes();
    const request = {
      task: 'one',
      branch: 'muster/one',
      agent: 'build/laptop',
      folders: await folders(project),
    };
    renameSync(notes, `${notes}-moved`);
    symlinkSync(home, notes);
    await expect(workspaces.open(request)).rejects.toThrow('has become a link');
  });

  it.each(['collect', 'release', 'crash'])('holds no repository of the session after a %s', async (end) => {
    const { open, project, notes, restart } = withNotes();
    const task = await open(project);
    await expect(task.sh('git init')).rejects.toThrow('Read-only');
    await task.sh(`
      mkdir "$(printf '\\001\\377')"; git init -q a; git init -q --bare bare
      git init -q --separate-git-dir=data linked; git init -q shut; chmod 500 shut`);
    const made = ['a', 'bare', 'linked', 'data', 'shut'].map((name) => path.join(notes, name));
    expect(made.filter(isRepository)).toHaveLength(4);

    const ends = { collect: () => task.collect('Rest'), release: () => task.release(), crash: restart };
    await ends[end as keyof typeof ends]();
    expect(made.filter(isRepository)).toEqual([]);
    await task.sh(`chmod 700 shut; rmdir "$(printf '\\001\\377')"`);
  });

  it('keeps a repository that the owner began there meanwhile', async () => {
    const { open, project, notes } = withNotes();
    const task = await open(project);
    git(notes, 'init');
    await task.remove();
    expect(isRepository(notes)).toBe(true);
  });

  it('keeps a read-only folder inside it in its place', async () => {
    const { open, notes } = withNotes();
    const task = await open({ dirs: [notes], readDirs: [`${notes}/a/b`] });
    await task.sh('touch a/new');
    await expect(task.sh('touch a/b/new')).rejects.toThrow('Read-only');
    await expect(task.sh('mv a moved')).rejects.toThrow('busy');
  });
});
