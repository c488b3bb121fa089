import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createKeys } from '../../src/node/keys.ts';
import { homeAt } from '../../src/system/home.ts';
import { builtFile } from '../../src/system/installation.ts';
import { startKeyring, withoutKeyring } from '../support/keyring.ts';
import { createRemote, createRepository, git } from '../support/repository.ts';
import { startTeam, type Team, until } from '../support/team.ts';
import { failure, printed, settingsOf } from './support.ts';

let team: Team;

beforeAll(async () => {
  team = await startTeam({ node: false });
});
afterAll(() => team?.close());

it('takes a key from a pipe, and never from arguments', async () => {
  const { env } = await startKeyring();
  const computer = team.scratch.installation('piped', env);
  const set = (input, ...words) => computer.exec(['node', 'key', 'set', ...words], { input });
  expect(await set('\uFEFFdummy-token \r\n\r\n', 'https://Git.example.com/')).toMatchObject({ code: 0 });
  expect(await createKeys(homeAt(computer.home), env).get('git.example.com')).toBe('dummy-token');
  expect(await set('', 'TOKEN', 'value')).toMatchObject({ code: 2 });
  expect(await set('', 'TOKEN=value')).toMatchObject(failure(2, "A key's name"));
  expect(await set('\n', 'TOKEN')).toMatchObject(failure(1, 'empty'));
  expect(await set(Buffer.from('\uFEFFtoken', 'utf16le'), 'TOKEN')).toMatchObject(failure(1, 'UTF-8'));
  expect(await set('x'.repeat(70_000), 'TOKEN')).toMatchObject(failure(1, '64 KiB'));
  expect(await computer.json('node', 'key', 'list')).toEqual([
    { name: 'git.example.com', place: 'keychain' },
  ]);
  await computer.json('node', 'key', 'remove', 'git.example.com');
  expect(await computer.exec(['node', 'key', 'remove', 'git.example.com'])).toMatchObject(
    failure(1, 'No key'),
  );
});

it('hides a key that is typed on a terminal', async () => {
  const { env, home } = team.scratch.installation('typed', withoutKeyring());
  const command = `'${process.execPath}' '${builtFile('muster.js')}' node key set TOKEN --file`;
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { env });
  let shown = '';
  terminal.stdout.on('data', (piece) => (shown += piece));
  await until('the prompt', () => shown.includes('TOKEN: '));
  terminal.stdin.write('dummy-token\r');
  await once(terminal, 'close');
  expect(shown).toContain('only you can read');
  expect(shown).not.toContain('dummy-token');
  expect(await createKeys(homeAt(home), env).get('TOKEN')).toBe('dummy-token');
});

it("binds a target to the project's repository and branch as they are now", async () => {
  const { owner } = team;
  const app = createRepository(path.join(owner.userHome, 'code/site'));
  const add = (...words) =>
    owner.exec(['node', 'target', 'add', '#General', 'site', ...words, '--', './deploy.sh', '--json', 'a b']);
  expect(await add('live')).toMatchObject(failure(1, 'has no project [site]'));
  await owner.json('project', 'add', 'general', 'site', '--dir', app);
  await owner.json('node', 'serve', 'general');
  expect(await add('live')).toMatchObject(failure(1, 'is not granted'));
  await owner.json('node', 'grant', app);
  expect(await add('live', '--secret', 'TOKEN')).toMatchObject(failure(1, 'muster node key set TOKEN'));
  expect(await add('live', '--branch', 'gone')).toMatchObject(failure(1, 'has no branch gone'));
  expect(await add('no good')).toMatchObject(failure(2, '1 to 32 letters'));
  expect((await add('Live')).stdout).toContain(`only commits on main of ${app},`);

  const remote = createRemote(app, path.join(owner.userHome, 'site.git'));
  git(remote, 'branch', '-m', 'main', 'trunk');
  await owner.exec(['node', 'key', 'set', 'TOKEN', '--file'], { input: 'dummy-token' });
  await add('live', '--secret', 'TOKEN');
  const target = {
    name: 'live',
    command: ['./deploy.sh', '--json', 'a b'],
    secrets: ['TOKEN'],
    repository: remote,
    branch: 'trunk',
  };
  expect(await owner.json('node', 'target', 'list')).toMatchObject([target]);
  expect(await printed(owner, 'node', 'status')).toContain(`on trunk of ${remote}`);
  expect(await owner.json('node', 'target', 'remove', 'general', 'site', 'live')).toEqual({ targets: [] });
  expect(await owner.exec(['node', 'target', 'remove', 'general', 'site', 'live'])).toMatchObject(
    failure(1, 'no target live'),
  );
});

it('reviews pull requests unless told otherwise', async () => {
  const computer = team.scratch.installation('watcher');
  await computer.json('node', 'set', 'max-tasks', '1');
  expect(settingsOf(computer).pullRequests).toBe('review');
  expect(await printed(computer, 'node', 'set', 'pull-requests', 'Merge')).toBe('pull-requests: merge\n');
});
