import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import which from 'which';
import { put, scratch } from '../programs/support.ts';

const MAIN = `#!/usr/bin/env node
if (process.argv.includes('--stay')) {
  process.on('SIGTERM', () => process.exit(7));
  setInterval(() => {}, 1000);
}
console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), ...(await import('./part.ts')) }));
process.exitCode = 3;
`;

const lockFile = (version) =>
  JSON.stringify({
    packages: { '': {}, 'node_modules/library': { version }, 'node_modules/elsewhere': { optional: true } },
  });

/** The real scripts and bundlers around a tiny program, with a stand-in for the `npm ci` that they call. */
function clone() {
  const root = scratch();
  const write = (file, content, mode?) => put(path.join(root, file), content, mode);
  for (const file of ['scripts', 'package.json', 'tsconfig.json']) {
    cpSync(file, path.join(root, file), { recursive: true });
  }
  write('package-lock.json', lockFile('1.0.0'));
  write('src/cli/main.ts', MAIN);
  write('src/cli/part.ts', "export const edition = 'first';");
  write('src/demo/scripted-agent.ts', "console.log((await import('library')).word);");
  for (const entry of ['chaos/engine', 'chaos/deploy-command', 'node/deploys/runner'])
    write(`src/${entry}.ts`, 'console.log();');
  write('scripts/draw-charts.js', "export const drawings = { name: 'no charts' };");
  write('src/web/index.html', '<title>App</title>');
  write('src/web/settings.html', '<title>Settings</title>');
  write('node_modules/library/package.json', '{ "name": "library", "version": "1.0.0", "license": "MIT" }');
  write('node_modules/library/index.js', "exports.word = require('node:path').basename('/bundled');");
  write('node_modules/library/LICENSE', 'The terms of the library');
  for (const tool of ['rolldown', 'vite']) {
    symlinkSync(path.resolve('node_modules', tool), path.join(root, 'node_modules', tool));
  }
  write('bin/npm', '#!/bin/sh\ncp package-lock.json node_modules/.package-lock.json\n', 0o755);

  const start = (args = [], cwd = root) =>
    execa(which.sync('npm'), ['start', '--silent', '--no-update-notifier', '--', ...args], {
      cwd,
      env: { PATH: `${root}/bin:${process.env.PATH}` },
      reject: false,
    });
  return { root, write, start };
}

it('installs and builds only what has changed, then runs `up` as it was typed', async () => {
  const { root, write, start } = clone();
  const typedIn = path.join(root, 'src');
  const first = await start(['--home', 'my home'], typedIn);
  expect(first).toMatchObject({ exitCode: 3, stderr: 'Installing libraries…\nBuilding…' });
  expect(JSON.parse(first.stdout)).toEqual({
    args: ['up', '--home', 'my home'],
    cwd: typedIn,
    edition: 'first',
  });

  expect(await start()).toMatchObject({ exitCode: 3, stderr: '' });

  const parts = () => readdirSync(path.join(root, 'dist/parts'));
  const earlierParts = parts();
  write('src/cli/part.ts', "export const edition = 'second';");
  expect(await start()).toMatchObject({ stderr: 'Building…', stdout: expect.stringContaining('second') });
  // A Muster that is still running may yet load them, but a package must not carry them.
  expect(parts()).toEqual(expect.arrayContaining(earlierParts));
  await execa(process.execPath, ['scripts/build.js', '--clean'], { cwd: root });
  expect(parts().filter((part) => earlierParts.includes(part))).toEqual([]);

  write('package-lock.json', lockFile('1.0.1'));
  expect((await start()).stderr).toBe('Installing libraries…\nBuilding…');
});

it('passes a signal on', async () => {
  const running = clone().start(['--stay']);
  await once(running.stdout, 'data');
  running.kill('SIGTERM');
  expect((await running).exitCode).toBe(7);
});

it("builds a command, an app, an agent that runs alone, and the libraries' licences", async () => {
  const { root, start } = clone();
  await start();
  const built = (file) => path.join(root, 'dist', file);
  expect((await execa(built('muster.js'), { reject: false })).stdout).toContain('first');
  const pages = ['web/index.html', 'node-page/settings.html', 'web/settings.html'];
  expect(pages.map((page) => existsSync(built(page)))).toEqual([true, true, false]);
  expect(readFileSync(built('LICENSES.txt'), 'utf8')).toBe(
    'library 1.0.0 (MIT)\n\nThe terms of the library\n',
  );
  const alone = put(path.join(scratch(), 'scripted-agent.js'), readFileSync(built('scripted-agent.js')));
  expect(await execa(process.execPath, [alone])).toMatchObject({ stdout: 'bundled', stderr: '' });
});

it('leaves the last good build in place when one fails, and does not run it', async () => {
  const { root, start } = clone();
  await start();
  appendFileSync(path.join(root, 'src/cli/part.ts'), "import 'not-installed';");
  expect(await start()).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining('not-installed'),
  });
  expect((await execa(path.join(root, 'dist/muster.js'), { reject: false })).stdout).toContain('first');
});

it.each([
  ['18.20.8', false],
  ['20.18.3', false],
  ['20.19.0', true],
  ['21.7.3', false],
  ['22.11.0', false],
  ['22.12.0', true],
  ['24.0.0', true],
])('on Node %s goes on: %s', async (version, goesOn) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${version}'})`;
  const { failed, stderr } = await execa(process.execPath, ['--import', pretend, 'scripts/check-node.js'], {
    reject: false,
  });
  expect({ failed, told: stderr.includes(`this is Node ${version}`) }).toEqual({
    failed: !goesOn,
    told: !goesOn,
  });
});
