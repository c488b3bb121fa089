import { existsSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createRepository, git, writeFiles } from '../support/repository.ts';
import { addPuppet, signInOf, startTeam, type Team } from '../support/team.ts';
import { failure, printed, settingsOf } from './support.ts';

let team: Team;
let owner: Team['owner'];

beforeAll(async () => {
  team = await startTeam({ prepare: addPuppet });
  ({ owner } = team);
});
afterAll(() => team?.close());

describe('invite, join and open', () => {
  it('signs a person in, as an admin of the channels named', async () => {
    await team.api.call('createChannel', { name: 'design' });
    const link = await printed(owner, 'invite', '@Designer', '--admin', '--channel', '#Design,general');
    const person = team.scratch.installation('designer');
    expect(await person.json('join', link)).toEqual({ account: 'designer', agent: null });
    expect(await person.json('channel', 'list')).toMatchObject([
      { name: 'design', role: 'admin' },
      { name: 'general', role: 'admin' },
    ]);
    expect(await team.scratch.installation('late').exec(['join', link])).toMatchObject(
      failure(1, 'has been used'),
    );

    const phone = team.scratch.installation('phone');
    expect((await phone.json('join', (await person.json('open')).link)).account).toBe('designer');
    expect(await person.json('invite', team.handle, '--channel', 'design')).toEqual({ link: null });
  });

  it('spends no link on bad options or on a home of another hub', async () => {
    const { link } = await owner.json('invite', 'build', '--machine');
    const elsewhere = team.scratch.installation('elsewhere');
    writeFiles(elsewhere.home, { 'sign-in.json': JSON.stringify({ format: 1, url: 'https://hub.example' }) });
    expect(await elsewhere.exec(['join', link])).toMatchObject(
      failure(1, 'belongs to the hub at https://hub.example'),
    );

    const computer = team.scratch.installation('build');
    expect(await computer.exec(['join', link, '--name', ''])).toMatchObject(failure(2, 'display name'));
    expect(await computer.exec(['join', link, '--driver-id', ' '])).toMatchObject({ code: 2 });
    expect(existsSync(computer.home)).toBe(false);

    const said = await printed(computer, 'join', link, '--name', 'Mac [office]');
    expect(said).toMatch(
      /@build\/mac-office[^]+Still missing[^]+muster node start[^]+muster node serve general/,
    );
    expect(settingsOf(computer)).toMatchObject({ enabled: true, name: 'Mac [office]', serves: [] });
  });

  it("keeps the hub's own home signed in as its owner", async () => {
    const { link } = await owner.json('invite', 'guest');
    expect(await owner.exec(['join', link])).toMatchObject(failure(1, 'stays signed in as its owner'));
    expect(signInOf(owner).person.account).toBe(team.handle);
  });
});

describe('channels and rosters', () => {
  it('creates a channel switched off, and sets each key', async () => {
    expect(await owner.json('channel', 'create', '#Web')).toMatchObject({ name: 'web', enabled: false });
    await owner.json('channel', 'set', 'web', 'enabled', 'ON');
    await owner.json('channel', 'set', 'web', 'notify', `@${team.handle},`);
    await owner.exec(['channel', 'set', 'web', 'instruction', '-'], { input: '- Be brief.\r\n- Test.\r\n' });
    expect(await printed(owner, 'channel', 'set', 'web', 'lease', '120')).toBe('#web lease: 2m\n');
    expect(await owner.exec(['channel', 'set', 'web', 'lease', '5s'])).toMatchObject(
      failure(1, '15 seconds'),
    );
    expect(await owner.json('channel', 'show', 'web')).toMatchObject({
      enabled: true,
      notify: [team.handle],
      instruction: '- Be brief.\n- Test.',
      leaseSeconds: 120,
    });
    await owner.json('channel', 'set', 'web', 'notify', '');
    expect(await printed(owner, 'channel', 'show', 'web')).toMatch(/notify +nobody[^]+No agent serves #web/);
  });

  it('shows half an agreement on both sides, until an admin completes it', async () => {
    await team.api.call('createChannel', { name: 'ops' });
    const { agent, name } = await owner.json('node', 'status');
    expect(await owner.exec(['roster', 'add', 'ops', agent])).toMatchObject(
      failure(1, 'muster node serve ops'),
    );
    expect(await printed(owner, 'node', 'serve', 'ops')).toContain(`muster roster add ops ${name}`);
    expect(await printed(owner, 'roster', 'list', 'ops')).toContain('offers to serve');
    await owner.json('roster', 'add', 'ops', `@${name.toUpperCase()}`);
    expect(await owner.json('roster', 'list', 'ops')).toMatchObject([
      { agent, onRoster: true, health: 'online' },
    ]);
    await owner.json('roster', 'remove', 'ops', agent);
    await owner.json('node', 'unserve', 'ops');
    expect(await owner.json('roster', 'list', 'ops')).toEqual([]);
  });
});

describe('projects', () => {
  const addHere = async (cwd: string, ...args: string[]) => {
    const { code, stdout, stderr } = await owner.exec(['project', 'add', ...args, '--here', '--json'], {
      cwd,
    });
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };

  it('is one step from a checkout to a message that works', async () => {
    const cwd = createRepository(path.join(owner.userHome, 'My App'));
    const { stdout } = await owner.exec(['project', 'add', '--here'], { cwd });
    const [, message] = /muster say general "(@agent \[my-app\] .*)" --wait\n$/.exec(stdout);
    expect(await owner.json('say', 'general', message, '--wait')).toMatchObject({
      state: 'done',
      project: 'my-app',
    });
    expect(await addHere(cwd)).toMatchObject({ tag: 'my-app', dirs: [cwd], repo: null, base: 'main' });
    expect(await printed(owner, 'node', 'log')).toMatch(/^(?![^]*not granted)[^]*Took it/);
  });

  it('names a remote without its credentials, and grants only the current folder', async () => {
    const root = createRepository(path.join(owner.userHome, 'mono'), { 'app/a': '', 'docs/b': '' });
    git(root, 'remote', 'add', 'origin', 'https://member:token@forge.example/team/mono.git');
    expect(await addHere(path.join(root, 'app'), 'general', 'site', '--read-dir', '../docs')).toMatchObject({
      repo: 'https://forge.example/team/mono.git',
      dirs: ['app'],
      readDirs: ['docs'],
    });
    const granted = settingsOf(owner).roots.filter((each) => each.path.startsWith(root));
    expect(granted.map((each) => path.relative(root, each.path))).toEqual(['app', 'docs']);
  });

  it('leaves no project and no grant when --here is refused', async () => {
    await team.api.call('addProject', { channel: 'general', tag: 'taken' });
    await owner.json('node', 'set', 'enabled', 'on');
    const state = async () => [
      settingsOf(owner).roots,
      (await owner.json('project', 'list')).map(({ tag }) => tag),
    ];
    const before = await state();
    const cwd = createRepository(path.join(owner.userHome, 'code/taken'));
    const refusal = (dir: string, ...args: string[]) =>
      owner.exec(['project', 'add', '--here', ...args], { cwd: dir });
    expect(await refusal(cwd)).toMatchObject(failure(1, 'taken'));
    expect(await refusal(cwd, 'core')).toMatchObject(failure(1, 'If core is the tag'));
    expect(await refusal(owner.userHome)).toMatchObject(failure(1, 'the home folder itself'));
    expect(await refusal(path.dirname(cwd))).toMatchObject(failure(1, 'holds the repository'));
    expect(await state()).toEqual(before);
  });

  it('resolves relative folders here, unless they are in a repository or start with ~', async () => {
    expect(
      await owner.json('project', 'add', 'general', '[Plain]', '--dir', 'a/', '--dir', '~/b'),
    ).toMatchObject({
      tag: 'plain',
      dirs: [path.join(owner.userHome, 'a'), '~/b'],
    });
    await owner.json(
      'project',
      'add',
      'general',
      'far',
      '--repo',
      'git@forge.example:team/far.git',
      '--base',
      'dev',
    );
    expect(await owner.json('project', 'set', 'general', 'far', '--dir', 'src')).toMatchObject({
      dirs: ['src'],
      base: 'dev',
    });
  });

  it('changes only the fields given, sets roles, and removes', async () => {
    const fields = ['--prefix', '- First.', '--suffix', 'Last.', '--check', 'npm test', '--setup', 'npm ci'];
    await owner.json('project', 'add', 'general', 'talk', ...fields, '--needs', 'Docker,ffmpeg');
    expect(await owner.json('project', 'set', 'general', 'talk', '--check', '')).toMatchObject({
      prefix: '- First.',
      suffix: 'Last.',
      setup: 'npm ci',
      check: null,
      needs: ['docker', 'ffmpeg'],
    });
    expect(await owner.exec(['project', 'set', 'general', 'talk'])).toMatchObject(
      failure(2, 'fields to change'),
    );
    expect(await printed(owner, 'project', 'role', 'general', 'talk', 'agent', 'Blocked')).toContain(
      '(blocked)',
    );
    const left = await owner.json('project', 'remove', 'general', 'talk');
    expect(left.map(({ tag }) => tag)).not.toContain('talk');
  });
});
