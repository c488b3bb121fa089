import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { acpEngine } from '../../src/engines/acp/acp.ts';
import { locateProgram } from '../../src/engines/install.ts';
import type { Files } from '../support/repository.ts';
import { folder, idle, puppetPath, useSandbox } from './harness.ts';

const sandbox = useSandbox();
const SCRIPT = '#!/usr/bin/env -S node --no-warnings\n';

/** A home with these files, where the command `agent` is a link to `program`. */
function ownerWith(program: string, files: Files) {
  const home = folder({ [program]: SCRIPT, ...files });
  chmodSync(path.join(home, program), 0o755);
  mkdirSync(path.join(home, 'bin'), { recursive: true });
  symlinkSync(path.join(home, program), path.join(home, 'bin/agent'));
  return { home, env: { PATH: `${home}/bin:${path.dirname(process.execPath)}` } };
}

const shownOf = (owner: ReturnType<typeof ownerWith>, command = 'agent', ...args: string[]) =>
  locateProgram(command, args, owner)
    .mounts.filter(({ source }) => source.startsWith(owner.home))
    .map(({ source }) => path.relative(owner.home, source));

const needs = JSON.stringify({ dependencies: { helper: '1' }, optionalDependencies: { absent: '1' } });

it.each([
  ['a lone script', 'agent.js', {}, 'agent.js'],
  [
    'a script in a checkout',
    'code/cli.js',
    { 'code/package.json': needs, 'package.json': '{}' },
    'code/cli.js',
  ],
  [
    'a global npm package',
    'lib/node_modules/@scope/agent/dist/cli.js',
    {
      'lib/node_modules/@scope/agent/package.json': needs,
      'lib/node_modules/@scope/agent/node_modules/helper/index.js': '',
    },
    'lib/node_modules/@scope/agent',
  ],
  [
    'a package whose dependencies lie beside it',
    'code/node_modules/agent/cli.js',
    { 'code/node_modules/agent/package.json': needs, 'code/node_modules/helper/index.js': '' },
    'code/node_modules',
  ],
])('shows the least that runs %s', (_, program, files, shown) => {
  expect(shownOf(ownerWith(program, files))).toEqual([shown]);
});

it('shows a script that is named in the arguments, and no other file or folder', () => {
  const owner = ownerWith('unused', { 'tools/agent.py': '', 'tools/key.json': '' });
  expect(shownOf(owner, 'node', '~/tools/agent.py', `${owner.home}/tools/key.json`, owner.home)).toEqual([
    'tools/agent.py',
  ]);
});

it("shows a virtual environment's library, but not the folder around it", () => {
  const owner = ownerWith('venv/bin/tool', {
    'venv/bin/tool': '#!~/venv/bin/python',
    'venv/pyvenv.cfg': '',
    'venv/lib/site.py': '',
    'python/bin/python3.12': 'binary',
    'python/lib/python3.12/os.py': '',
  });
  chmodSync(`${owner.home}/python/bin/python3.12`, 0o755);
  symlinkSync(`${owner.home}/python/bin/python3.12`, `${owner.home}/venv/bin/python`);
  expect(new Set(shownOf(owner))).toEqual(
    new Set([
      'python/bin/python3.12',
      'python/lib/python3.12',
      'venv/pyvenv.cfg',
      'venv/lib',
      'venv/bin/tool',
    ]),
  );
});

it("runs a script from the home, and the session sees nothing beside it and none of the owner's variables", async () => {
  const owner = ownerWith('code/agent.mjs', {
    'code/agent.mjs': SCRIPT + readFileSync(puppetPath, 'utf8'),
    'code/package.json': '{}',
    'code/.env': 'secret',
  });
  const engine = acpEngine(
    { name: 'agent', command: 'agent', args: [] },
    { ...owner, env: { ...owner.env, KEY: 'secret' } },
  );
  const session = await sandbox.start(engine);
  expect(await session.ask(`!sh find ${owner.home} -type f; echo $KEY`)).toEqual(
    idle(`puppet: ${owner.home}/code/agent.mjs`),
  );
});
