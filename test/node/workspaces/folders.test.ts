import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkGrant, resolveFolders, toolchainMounts } from '../../../src/node/workspaces/folders.ts';
import type { FolderGrants, ProjectFolders } from '../../../src/node/workspaces/workspace.ts';
import { scratch } from '../../git/scratch.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';

const URL = 'https://forge.invalid/team/app';

function setUp() {
  const top = scratch();
  const files = ['.ssh/id', '.cargo/bin/cargo', 'data/muster/db', 'notes/list', 'dotfiles/aws/key'];
  const home = writeFiles(path.join(top, 'home'), Object.fromEntries(files.map((file) => [file, ''])));
  symlinkSync(`${home}/dotfiles/aws`, `${home}/.aws`);
  const app = createRepository(`${home}/code/team/app`, { 'src/index': '' });
  git(app, 'remote', 'add', 'origin', 'git@forge.invalid:Team/app.git');
  const places = { ownerHome: home, musterHome: `${home}/data/muster` };
  const root = (dir: string, channel = 'general') => ({ path: dir, channels: [channel], readOnly: false });

  async function resolve(project: Partial<ProjectFolders>, grants: Partial<FolderGrants> = {}) {
    const whole = { dirs: [], readDirs: [], repo: null, base: null, ...project };
    const result = await resolveFolders(
      whole,
      'general',
      { roots: [root(home)], maps: [], clones: [], ...grants },
      places,
    );
    return result.usable ? result.folders : result.reason;
  }
  return { top, home, app, places, root, resolve };
}

describe("a project's folders", () => {
  it('are found as people type them', async () => {
    const { resolve, app, home } = setUp();
    symlinkSync(app, `${home}/shortcut`);
    for (const dir of [
      `${app}/src`,
      ' ~/code/team/app/src/ ',
      '~/shortcut/src',
      '~/notes/../code//team/app/src',
    ]) {
      expect(await resolve({ dirs: [dir] })).toMatchObject({
        cwd: `${app}/src`,
        repositories: [{ root: app, folders: [{ path: 'src', writable: true }] }],
      });
    }
  });

  it('must lie in a root that is granted to the channel, after links are resolved', async () => {
    const { resolve, home, top, root } = setUp();
    const mend = `muster node grant ${home}/notes --channel general`;
    for (const granted of [root(home, 'other'), root(`${home}/code`), { ...root(home), readOnly: true }]) {
      expect(await resolve({ dirs: ['~/notes'] }, { roots: [granted] })).toContain(mend);
    }
    symlinkSync(writeFiles(`${top}/home 2`, {}), `${home}/out`);
    expect(await resolve({ readDirs: ['~/out'] })).toContain(`grant '${top}/home 2'`);
  });

  it.each([
    '~',
    '~/..',
    '~/.ssh',
    '~/.cargo/bin',
    '~/.aws',
    '~/dotfiles',
    '~/data',
    '~/data/muster',
    '~/code/team/app/.git/hooks',
  ])('never include %s', async (dir) => {
    const { resolve, root, top } = setUp();
    expect(await resolve({ dirs: [dir] }, { roots: [root(top)] })).toContain("cannot be a project's folder");
  });

  it('may be the sample repository', async () => {
    const { resolve, places, root } = setUp();
    const sample = await checkGrant(createRepository(`${places.musterHome}/samples/shop`), false, places);
    expect(await resolve({ dirs: [sample] }, { roots: [root(sample)] })).toMatchObject({ cwd: sample });
  });

  it('can be mapped, and a missing one says so', async () => {
    const { resolve, app, root, home } = setUp();
    const project = { dirs: ['/srv/checkouts/app/src'] };
    expect(await resolve(project)).toContain('muster node map /srv/checkouts/app/src DIR');
    expect(await resolve({ dirs: ['~/notes/list'] })).toContain('There is no folder ~/notes/list');
    const maps = [
      { from: '/srv', to: home },
      { from: '/srv/checkouts/app/', to: app },
    ];
    expect(await resolve(project, { maps })).toMatchObject({ cwd: `${app}/src` });
    expect(await resolve(project, { maps, roots: [root(`${home}/notes`)] })).toContain('not granted');
  });

  it('have no git in a home that is a repository, and are refused around a checkout', async () => {
    const { resolve, home, app } = setUp();
    git(home, 'init');
    expect(await resolve({ dirs: ['~/notes'] })).toMatchObject({
      repositories: [],
      plain: [{ path: `${home}/notes` }],
    });
    expect(await resolve({ dirs: ['~/code'] })).toContain(`holds the repository ${app}`);
  });
});

describe('a repository URL', () => {
  it('finds the checkout by any spelling', async () => {
    const { resolve, app, root } = setUp();
    for (const repo of [URL, `${URL}.git/`, 'ssh://git@Forge.invalid:2222/team/app.git']) {
      expect(await resolve({ repo })).toMatchObject({
        cwd: app,
        repositories: [{ folders: [{ path: '' }] }],
      });
    }
    const roots = [root(`${app}/src`)];
    expect(await resolve({ repo: URL, dirs: ['./src/'] }, { roots })).toMatchObject({ cwd: `${app}/src` });
    expect(await resolve({ repo: URL }, { roots })).toContain(`grant ${app} `);
    expect(await resolve({ repo: URL, dirs: ['../../../notes'] })).toContain(
      'not a folder of the repository',
    );
  });

  it('is cloned only once the owner agrees, or else mapped', async () => {
    const { resolve, app } = setUp();
    const repo = 'https://member:dummy@forge.invalid/team/other';
    const reason = await resolve({ repo });
    expect(reason).toContain('muster node clone https://forge.invalid/team/other');
    expect(reason).not.toContain('dummy');
    const agreed = 'git@forge.invalid:team/other.git';
    expect(await resolve({ repo }, { clones: [agreed] })).toMatchObject({
      repositories: [{ cloned: true, url: agreed }],
    });
    expect(await resolve({ repo }, { maps: [{ from: agreed, to: app }] })).toMatchObject({ cwd: app });
  });
});

describe('a grant', () => {
  it('can be the home for projects, and a toolchain for reading', async () => {
    const { places, home } = setUp();
    expect(await checkGrant('~/', false, places)).toBe(home);
    expect(await checkGrant('~/.cargo', true, places)).toBe(`${home}/.cargo`);
  });

  it.each([
    ['~/nowhere', false, 'There is no folder'],
    ['~/notes/list', false, 'is a file'],
    ['~/.ssh', false, 'dot-folders'],
    ['~/data/muster', false, "Muster's own data"],
    ['~', true, 'whole home'],
    ['~/data', true, "Muster's own data"],
    ['~/.ssh', true, 'keys or sign-ins'],
    ['~/dotfiles', true, 'keys or sign-ins'],
  ])('of %s (read-only: %s) is refused', async (dir, readOnly, why) => {
    await expect(checkGrant(dir, readOnly, setUp().places)).rejects.toThrow(why);
  });

  it('of a toolchain is withdrawn when a sign-in appears in it', () => {
    const { places, home, root } = setUp();
    const cargo = `${home}/.cargo`;
    const grants = {
      roots: [root(`${home}/code`), { ...root(cargo), readOnly: true }],
      maps: [],
      clones: [],
    };
    expect(toolchainMounts(grants, places)).toEqual([{ source: cargo, target: cargo, writable: false }]);
    writeFiles(cargo, { 'credentials.toml': '' });
    expect(toolchainMounts(grants, places)).toEqual([]);
  });
});
