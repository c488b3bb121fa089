import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { failure, printed, settingsOf } from '../cli/support.ts';
import { plant } from '../node/reach/computer.ts';
import { folderWith, loopbackServer } from '../sandbox/tools.ts';
import { commitFiles, createRepository, writeFiles } from '../support/repository.ts';
import { addPuppet, startTeam, type Team } from '../support/team.ts';

let team: Team;

beforeAll(async () => {
  team = await startTeam({ node: false });
});
afterAll(() => team?.close());

/** A version of the package `greeting`, which stamps itself each time that it is installed. */
function pack(version: string): Buffer {
  const scripts = { postinstall: 'cat /proc/sys/kernel/random/uuid >stamp' };
  const dir = folderWith({ 'package/package.json': JSON.stringify({ name: 'greeting', version, scripts }) });
  return execFileSync('tar', ['-cz', '-C', dir, 'package']);
}

function monorepo(registry: string, version: string, tarball: Buffer) {
  const top = { name: 'mono', workspaces: ['packages/*'] };
  const app = { name: 'app', version: '1.0.0', dependencies: { greeting: version } };
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  const packages = {
    '': top,
    'node_modules/app': { resolved: 'packages/app', link: true },
    'node_modules/greeting': {
      version,
      resolved: `${registry}/${version}.tgz`,
      integrity,
      hasInstallScript: true,
    },
    'packages/app': app,
  };
  const test = 'cd packages/app && node test.js';
  return {
    '.npmrc': `registry=${registry}\naudit=false\nfund=false\nfetch-retries=0\nloglevel=error\n`,
    'package.json': JSON.stringify({ ...top, scripts: { test } }),
    'package-lock.json': JSON.stringify({ name: 'mono', lockfileVersion: 3, packages }),
    'packages/app/package.json': JSON.stringify({ ...app, scripts: { prepare: 'cp source built' } }),
  };
}

const TEST = `const read = (file) => require('fs').readFileSync(file, 'utf8').trim();
const stamp = read(require.resolve('greeting/stamp'));
console.log('RESULT', require('greeting/package.json').version, read('built'), stamp);`;

it('installs and tests a monorepo, and reuses its dependencies until the lock file changes; offers a tool while it works', async () => {
  const tarballs = { '/1.0.0.tgz': pack('1.0.0'), '/2.0.0.tgz': pack('2.0.0') };
  const downloads: string[] = [];
  const registry = await loopbackServer((request, response) => {
    downloads.push(request.url);
    response.end(tarballs[request.url]);
  });
  let app = '';
  const project = { channel: 'general', tag: 'mono', dirs: ['~/mono'], setup: 'npm ci', check: 'npm test' };
  await team.api.call('addProject', project);

  const computer = await team.addComputer('build', 'laptop', async (stopped) => {
    app = createRepository(path.join(stopped.userHome, 'mono'), {
      ...monorepo(registry.url, '1.0.0', tarballs['/1.0.0.tgz']),
      '.gitignore': 'node_modules\nbuilt\n',
      'packages/app/source': 'first',
      'packages/app/test.js': TEST,
    });
    stopped.env.PATH = `${stopped.userHome}/bin:${stopped.env.PATH}`;
    await Promise.all([addPuppet(stopped), stopped.json('node', 'grant', app)]);
    const denied = await stopped.exec(['project', 'test', 'general', 'mono']);
    expect(denied).toMatchObject(failure(1, 'does not pass'));
    expect(downloads).toEqual([]);
    const [, command] = /muster (node allow .*)/.exec(denied.stdout) ?? [];
    expect(command).toBe(`node allow general mono --host localhost:${registry.port}`);
    await stopped.json(...command.split(' '));
  });
  const resultIn = (output: string) => /RESULT (.*)/.exec(output)?.[1].split(' ');
  const ask = async (script: string) =>
    resultIn((await team.reaches(await team.ask(`@build [mono] !sh ${script}`), 'done')).result);

  const [version, built, stamp] = await ask('npm test; echo spoilt >node_modules/greeting/stamp');
  expect([version, built, downloads]).toEqual(['1.0.0', 'first', ['/1.0.0.tgz']]);

  // The dependency is the very same, and what is built from the sources is new.
  commitFiles(app, { 'packages/app/source': 'second' });
  const trial = await computer.json('project', 'test', 'general', 'mono');
  expect(trial).toMatchObject({ passed: true, denied: [], steps: [{ reused: true }, { name: 'check' }] });
  expect(resultIn(trial.steps[1].output)).toEqual(['1.0.0', 'second', stamp]);
  expect(existsSync(path.join(computer.home, 'node/workspaces/trial'))).toBe(false);

  // The set-up downloads it, and the session's own `npm ci` then has it in the cache.
  commitFiles(app, monorepo(registry.url, '2.0.0', tarballs['/2.0.0.tgz']));
  expect(await ask('npm ci && npm test')).toEqual(['2.0.0', 'second', expect.not.stringContaining(stamp)]);
  expect(downloads).toEqual(['/1.0.0.tgz', '/2.0.0.tgz']);

  writeFiles(app, { '.git/info/exclude': '.env', '.env': 'API_TOKEN=file-secret' });
  await computer.json('node', 'allow', 'general', 'mono', '--file', '.env');
  const shown = await team.reaches(await team.ask('@build [mono] !sh cat .env'), 'done');
  expect(shown.result).toContain('API_TOKEN=[secret]');

  const advertised = async () => (await team.api.call('channel', { channel: 'general' })).roster[0].tools;
  plant(computer.userHome, { 'bin/blender': 'echo Blender 4 | tee a.blend' });
  expect(await printed(computer, 'node', 'tool', 'list')).toMatch(/^blender +found +off +Blender 4$/m);
  expect(await advertised()).toEqual([]);
  await computer.json('node', 'tool', 'on', 'blender');
  await expect.poll(advertised, { timeout: 30_000 }).toEqual(['blender']);
  expect(await printed(computer, 'node', 'status')).toMatch(
    /^Tools$[^]*^ +blender +on +Blender 4$[^]*^Allowances\n +#general \[mono\] +host +localhost:/m,
  );
  plant(computer.userHome, { 'bin/blender': 'exit 1' });
  await expect.poll(advertised, { timeout: 30_000 }).toEqual([]);
});

it('names what a check was denied, and passes once each command is run', async () => {
  const { port, url } = await loopbackServer((_request, response) => response.end());
  const bin = path.join(team.scratch.dir, 'sdk/bin');
  plant(bin, { 'own-tool': 'true', docker: 'echo Docker' });
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    SITE_TOKEN: 'variable-secret',
    DOCKER_HOST: `unix://${bin}/none`,
  };
  const owner = team.scratch.installation('tester', env);
  await owner.json(
    'join',
    String((await team.api.call('invite', { handle: 'tester', channels: ['general'] })).link),
  );
  const check = `
    no_proxy= NO_PROXY= git ls-remote ${url}/repo.git || failed=1
    printenv SITE_TOKEN || { echo SITE_TOKEN is not set; failed=1; }
    cat .env || failed=1
    own-tool && [ -z "$failed" ]`;
  const site = createRepository(path.join(owner.userHome, 'site'), {
    '.gitignore': '.env\n',
    'check.sh': check,
  });
  writeFiles(site, { '.env': 'DB_PASSWORD=file-secret\n' });
  await team.api.call('addProject', { channel: 'general', tag: 'site', dirs: [site], check: 'sh check.sh' });
  await owner.json('node', 'serve', 'general');
  await owner.json('node', 'grant', site);
  const test = async () =>
    JSON.parse((await owner.exec(['project', 'test', 'general', 'site', '--json'])).stdout);

  expect((await test()).denied).toMatchObject([
    { certain: true, command: `muster node allow general site --host 127.0.0.1:${port}` },
    { certain: false, command: 'muster node allow general site --env SITE_TOKEN' },
    { certain: false, command: `muster node allow general site --file ${site}/.env` },
    { certain: false, command: `muster node grant ${path.dirname(bin)} --read-only` },
  ]);
  await owner.json('node', 'grant', path.dirname(bin), '--read-only');
  await owner.json('node', 'mcp', 'add', 'Wiki', '--', 'wiki-mcp', '--flag');
  const things = ['--host', url, '--env', 'SITE_TOKEN', '--file', '.env', '--mcp', 'wiki'];
  expect(await owner.exec(['node', 'allow', 'general', 'sight', ...things])).toMatchObject(
    failure(1, 'no project'),
  );
  await owner.json('node', 'allow', '#General', '[Site]', ...things);
  expect(await test()).toMatchObject({
    passed: true,
    denied: [],
    steps: [{ output: '[secret]\nDB_PASSWORD=[secret]' }],
  });

  await owner.json('node', 'mcp', 'remove', 'wiki');
  await owner.json('node', 'disallow', 'general', 'site', '--file', '.env', '--host', `127.0.0.1:${port}`);
  expect(await printed(owner, 'node', 'allow')).toBe('#general [site]  env  SITE_TOKEN\n');

  const docker = (...more) => owner.exec(['node', 'tool', 'on', 'Docker', ...more]);
  expect(await docker()).toMatchObject(failure(2, 'for one project'));
  expect((await docker('general', 'site')).stderr).toMatch(/^Docker is root on this computer[^]*give --yes/);
  expect(await docker('general', 'site', '--yes')).toMatchObject(failure(1, 'No Docker engine'));
  expect(settingsOf(owner).docker).toEqual([]);
});
