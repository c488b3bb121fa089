import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import {
  checkFile,
  hostAdvice,
  readHost,
  readServer,
  readVariable,
  showHost,
  withAllowed,
} from '../../../src/node/reach/allowances.ts';
import { secretsOfFile, secretsOfVariable } from '../../../src/node/reach/secrets.ts';
import { Settings } from '../../../src/node/settings.ts';
import { whyNotPublic } from '../../../src/system/public-address.ts';
import { scratch } from '../../git/scratch.ts';
import { loopbackServer, processesWith } from '../../sandbox/tools.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { computerWith, CORE } from './computer.ts';

it.each([
  [' Registry.Office:4873 ', 'registry.office:4873'],
  ['db:80', 'db:80'],
  ['[FD00::1]:443', '[fd00::1]:443'],
  ['https://user:word@git.office/team/site', 'git.office:443'],
  ['postgres://localhost:5432/app', 'localhost:5432'],
])('reads the host %s', (typed, meant) => expect(showHost(readHost(typed))).toBe(meant));

it.each(['db', 'db:0', 'db:70000', '*.office:443', ':80', 'a b:80', 'fd00::1'])(
  'refuses the host %s',
  (typed) => expect(() => readHost(typed)).toThrow('with its port'),
);

it('advises allowing a refused host, unless its address is link-local', () => {
  const advice = (address) => hostAdvice(CORE, `${address}:80`, whyNotPublic(address, []));
  expect(advice('10.0.0.5')).toBe('muster node allow general core --host 10.0.0.5:80');
  expect(advice('169.254.0.5')).toBeNull();
});

it('refuses what cannot be allowed, without repeating a value', async () => {
  expect(() => readVariable('TOKEN=value')).toThrow(/^Give only a variable's name(?!.*=value)/);
  expect(() => readVariable('https_proxy')).toThrow('sets https_proxy itself');
  const target = {
    ...CORE,
    name: 'live',
    command: ['x'],
    secrets: ['DEPLOY'],
    repository: 'r',
    branch: 'main',
  };
  const allow = (more) => () =>
    withAllowed(Settings.parse({ targets: [target] }), CORE, {
      hosts: [],
      env: [],
      files: [],
      mcp: [],
      ...more,
    });
  expect(allow({ env: ['DEPLOY'] })).toThrow("deploy target's secret");
  expect(allow({ mcp: ['wiki'] })).toThrow('no MCP server wiki');
  const server = (more) => () => readServer({ name: 'wiki', command: [], secrets: [], ...more });
  expect(server({})).toThrow('either a URL or a command');
  expect(server({ name: 'Muster', command: ['x'] })).toThrow("node's own");
  expect(server({ url: 'https://a:b@wiki.test' })).toThrow('Leave the credentials out');

  const home = writeFiles(scratch(), { '.ssh/id': 'key', 'plain/.env': '' });
  const app = createRepository(path.join(home, 'app'), { '.gitignore': '.env*\n', 'tracked.txt': '' });
  writeFiles(app, { '.env': 'A=1', '.env.large': 'x'.repeat(300_000), '.env.forced': '', 'new.txt': '' });
  git(app, 'add', '--force', '.env.forced');
  symlinkSync('../.ssh/id', path.join(app, '.env.link'));
  const check = (name) =>
    checkFile(path.join(app, name), { ownerHome: home, musterHome: path.join(home, '.muster') });
  expect(await check('.env')).toBe(path.join(app, '.env'));
  for (const [name, why] of Object.entries({
    'tracked.txt': 'does not ignore',
    'new.txt': 'does not ignore',
    '.env.forced': 'does not ignore',
    '.env.absent': 'no file',
    '.env.link': 'a link',
    '.env.large': '256 KiB',
    '.git/config': '.git folder',
    '../.ssh/id': 'dot-folders',
    '../plain/.env': 'no checkout',
  }))
    await expect(check(name)).rejects.toThrow(why);
});

it('takes for secrets what looks like one, and no ordinary setting', () => {
  const settings =
    'NODE_ENV=development\nDB_PASSWORD=postgres\nAUTH_URL=http://localhost:3000\nKEY_FILE=./certs/dev.pem\n';
  const dir = writeFiles(scratch(), { '.env.example': 'SESSION_SECRET=change-me-please\n' });
  const content = `${settings}SESSION_SECRET=change-me-please\r\nexport API_TOKEN="two words!"\r\nDB=pg://app:s3cret-word@db/app\nHOOK=https://h.test/a1b2c3d4e5f6a7b8c9d0e1`;
  expect(secretsOfFile(path.join(dir, '.env'), Buffer.from(content))).toEqual([
    content,
    'two words!',
    's3cret-word',
    'a1b2c3d4e5f6a7b8c9d0e1',
  ]);
  expect(secretsOfVariable('NODE_ENV', 'development')).toEqual([]);
  expect(secretsOfVariable('NPM_TOKEN', 'dummy-token')).toEqual(['dummy-token']);
});

it('gives variables and files to one project, and lets no file into a commit or a checkpoint', async () => {
  const { owner, app, session, change, computer } = await computerWith({ 'web/page': '' });
  // Only the owner's uncommitted rules ignore it.
  writeFiles(app, { '.gitignore': '.env\n', '.env': 'API_TOKEN=file-secret-1\n', 'web/.env': 'PORT=1\n' });
  Object.assign(owner.env, {
    NPM_TOKEN: 'variable-secret-1',
    OTHER: 'not allowed',
    ANTHROPIC_API_KEY: 'dummy-engine-key',
  });
  await computer.keys.set('FROM_KEYS', 'kept', { file: true });
  const files = ['.env', 'web/.env'].map((name) => path.join(app, name));
  change({ allowances: [{ ...CORE, env: ['NPM_TOKEN', 'FROM_KEYS', 'UNSET'], files }] });
  expect(computer.secrets()).toEqual(['variable-secret-1', 'file-secret-1']);

  const SEEN = `echo $NPM_TOKEN $FROM_KEYS $OTHER $ANTHROPIC_API_KEY $(cat ${files.join(' ')} 2>/dev/null)`;
  const all = 'variable-secret-1 kept API_TOKEN=file-secret-1 PORT=1';
  expect(await (await session({ project: { ...CORE, tag: 'site' } })).sh(SEEN)).toBe('');
  expect(await (await session({ dirs: [path.join(app, 'web')] })).sh(SEEN)).toBe(all);
  const { sh, workspace, notes, nextTurn } = await session();
  expect(await sh(SEEN)).toBe(all);
  expect(notes).toEqual([expect.stringContaining('muster node key set UNSET')]);
  await expect(sh('echo >.env')).rejects.toThrow('Read-only');
  expect(await workspace.checkpoint(null)).toEqual({ type: 'unchanged' });
  expect((await workspace.collect('Nothing')).tip).toBeNull();

  await sh('git add --force web/.env');
  expect((await workspace.collect('Forced')).diff).toMatch(/^(?![^]*PORT=1)[^]*web\/\.env/);
  await sh('cat .env >copy');
  expect(await workspace.checkpoint(null)).toMatchObject({ type: 'impossible' });
  await expect(workspace.collect('Copied')).rejects.toThrow('holds one of');

  change({ allowances: [{ ...CORE, env: ['ANTHROPIC_API_KEY', 'NPM_TOKEN', 'FROM_KEYS'], files }] });
  rmSync(files[0]);
  symlinkSync(files[1], files[0]);
  const next = await nextTurn();
  expect(next.notes).toEqual([expect.stringContaining("engine's key"), expect.stringContaining('a link')]);
  expect(await next.sh(SEEN)).toBe('variable-secret-1 kept PORT=1');
});

const SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (method === 'crash') process.exit(3);
  const result = { method, key: process.env.WIKI_KEY, other: process.env.OTHER, cwd: process.cwd() };
  console.log('a line of its log');
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
setInterval(() => {}, 1000);`;

it("serves the owner's MCP servers to a project's session, with secrets that it does not see", async () => {
  const { owner, session, change, computer } = await computerWith();
  const { url } = await loopbackServer(async (request, response) => {
    const answer = { authorization: request.headers.authorization, body: JSON.parse(await text(request)) };
    response.writeHead(200, { 'mcp-session-id': 'one' }).end(JSON.stringify(answer));
  });
  Object.assign(owner.env, { WIKI_KEY: 'the-wiki-key', OTHER: 'other' });
  const mark = `${owner.home}-server`;
  change({
    mcpServers: [
      { name: 'wiki', command: [process.execPath, '-e', SERVER, mark], secrets: ['WIKI_KEY'] },
      { name: 'tracker', url, secret: 'WIKI_KEY' },
    ],
    allowances: [{ ...CORE, mcp: ['wiki', 'tracker'] }],
  });
  const cell = await session();
  const [wiki, tracker] = cell.servers;
  const calls = (from, ...all) =>
    from
      .sh(`node -e '(async () => { for (const [url, body, token = "token"] of ${JSON.stringify(all)}) {
        const reply = await fetch(url, { method: "POST", headers: { authorization: "Bearer " + token }, body: JSON.stringify(body) });
        console.log(JSON.stringify([reply.status, JSON.parse(await reply.text() || "null"), reply.headers.get("mcp-session-id")]));
      } })()'`)
      .then((lines) => lines.split('\n').map((line) => JSON.parse(line)));
  const initialize = { id: 1, method: 'initialize' };
  const result = { method: 'initialize', key: 'the-wiki-key', cwd: owner.home };
  expect(
    await calls(
      cell,
      [wiki.url, initialize, 'wrong'],
      [wiki.url, initialize],
      [wiki.url, { method: 'notifications/initialized' }],
      [wiki.url, { id: 2, method: 'crash' }],
      [wiki.url, initialize],
      [tracker.url, initialize],
    ),
  ).toEqual([
    [401, null, null],
    [200, { jsonrpc: '2.0', id: 1, result }, null],
    [202, null, null],
    [200, { jsonrpc: '2.0', id: 2, error: { code: -32_603, message: 'The MCP server ended with 3.' } }, null],
    [200, { jsonrpc: '2.0', id: 1, result }, null],
    [200, { authorization: 'Bearer the-wiki-key', body: initialize }, 'one'],
  ]);
  expect(await cell.sh('env')).not.toContain('the-wiki-key');
  expect(computer.secrets()).toContain('the-wiki-key');
  const other = await session({ project: { ...CORE, tag: 'site' } });
  expect([other.servers, await calls(other, [wiki.url, initialize])]).toEqual([[], [[404, null, null]]]);
  expect(processesWith(mark)).toHaveLength(1);
  await cell.close();
  await expect.poll(() => processesWith(mark), { timeout: 30_000 }).toEqual([]);
});
