import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { expect, it, onTestFinished } from 'vitest';
import { deployAt } from '../../../src/node/deploys/folder.ts';
import { prepareDeploy } from '../../../src/node/deploys/prepare.ts';
import { awaitDeploy, haltDeploy, removeDeploy, startDeploy } from '../../../src/node/deploys/run.ts';
import { builtFile } from '../../../src/system/installation.ts';
import { scratch } from '../../git/scratch.ts';
import { processesWith, until } from '../../support/processes.ts';
import { createRepository } from '../../support/repository.ts';

const SECRET = 'dummy-deploy-secret';
const WAIT = 'until [ -e "$TOP/go" ] || [ ! -d "$TOP" ]; do sleep 0.05; done';

async function prepared(script: string, command = ['sh', '-c', script]) {
  const top = scratch();
  const app = createRepository(path.join(top, 'app'));
  const dir = path.join(top, 'deploy');
  const target = { repository: app, checkout: app, branch: 'main', command };
  const ownerEnv = { PATH: process.env.PATH, HOME: top };
  const prepare = () => prepareDeploy({ dir, target, commit: null, after: null, ownerEnv });
  await prepare();
  onTestFinished(() => haltDeploy(dir));
  const pieces: string[] = [];
  return {
    top,
    dir,
    prepare,
    start: (notAfter = Date.now() + 600_000) =>
      startDeploy({ dir, target, secrets: { TOKEN: SECRET }, env: { TOP: top }, notAfter }),
    wait: (signal?) => awaitDeploy(dir, { signal, onOutput: (text) => pieces.push(text) }),
    output: () => pieces.join(''),
    go: () => writeFileSync(path.join(top, 'go'), ''),
    pidIn: (name) => until(name, () => Number(readFileSync(path.join(top, name), 'utf8'))),
  };
}

const alive = (pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0;

it('does not start the command on a permit that has run out, and does on a new one', async () => {
  const deploy = await prepared('echo ran');
  expect(await deploy.start(Date.now() - 1)).toBe(false);
  expect(await deploy.wait()).toEqual({ type: 'never-started' });
  expect(await deploy.start()).toBe(true);
  expect(await deploy.wait()).toEqual({ type: 'ended', code: 0, tail: 'ran\n' });
});

it('runs the command once in the checkout, with secrets that are in no process list and on no disk', async () => {
  const deploy = await prepared(
    `echo ran >>runs; cat README.md; printf %.9s $TOKEN; ${WAIT}; echo \${TOKEN#?????????}; exit 3`,
  );
  await Promise.all([deploy.start(), deploy.start()]);
  const outcome = deploy.wait();
  await until('live output', () => deploy.output() === 'A project\n');
  expect(processesWith(SECRET)).toEqual([]);
  await expect(removeDeploy(deploy.dir)).rejects.toThrow('still running');
  deploy.go();
  expect(await outcome).toEqual({ type: 'ended', code: 3, tail: 'A project\n[secret]\n' });
  expect(spawnSync('grep', ['-r', SECRET, deploy.dir]).status).toBe(1);
  expect((await deploy.prepare()).type).toBe('ready');
  await deploy.start();
  expect(await deploy.wait()).toEqual(await outcome);
  expect(readFileSync(path.join(deploy.dir, 'checkout/runs'), 'utf8')).toBe('ran\n');
  await removeDeploy(deploy.dir);
  expect(existsSync(deploy.dir)).toBe(false);
  expect(await deploy.wait()).toEqual({ type: 'never-started' });
});

it('goes on when the waiting ends', async () => {
  const deploy = await prepared(`${WAIT}; echo done`);
  await deploy.start();
  await expect(deploy.wait(AbortSignal.abort())).rejects.toThrow('aborted');
  deploy.go();
  expect(await deploy.wait()).toEqual({ type: 'ended', code: 0, tail: 'done\n' });
});

it('goes on when the process that started it is killed with its group', async () => {
  const script = `${WAIT}; echo done`;
  const deploy = await prepared(script);
  const file = builtFile(`../.cache/deploy-${process.pid}.js`);
  await build({ input: 'src/node/deploys/run.ts', platform: 'node', external: ['libsql'], output: { file } });
  onTestFinished(() => void spawnSync('rm', [file]));
  const options = {
    dir: deploy.dir,
    target: { command: ['sh', '-c', script] },
    secrets: {},
    env: { TOP: deploy.top },
  };
  const code = `await (await import('${file}')).startDeploy(${JSON.stringify(options)}); process.kill(0, 'SIGKILL')`;
  const node = spawn(process.execPath, ['--input-type=module', '-e', code], {
    detached: true,
    stdio: 'inherit',
  });
  await until('the kill', () => node.signalCode === 'SIGKILL');
  deploy.go();
  expect(await deploy.wait()).toEqual({ type: 'ended', code: 0, tail: 'done\n' });
});

it('does not start late once it was found never to have started', async () => {
  const deploy = await prepared('');
  const input = JSON.stringify({ command: ['true'], env: {}, secrets: {} });
  const lateRunner = () =>
    spawnSync(process.execPath, [builtFile('deploy-runner.js'), deploy.dir], { input });
  const issueTicket = () => writeFileSync(deployAt(deploy.dir).ticket, '"mark"');
  issueTicket();
  expect(await deploy.wait()).toEqual({ type: 'never-started' });
  lateRunner();
  expect(await deploy.wait()).toEqual({ type: 'never-started' });
  issueTicket();
  lateRunner();
  expect(await deploy.wait()).toMatchObject({ type: 'ended', code: 0 });
});

it('has an unknown outcome when its runner is lost, is not run again, and can still be halted', async () => {
  const deploy = await prepared(`echo $PPID >"$TOP/runner"; echo $$ >"$TOP/command"; ${WAIT}`);
  await deploy.start();
  const command = await deploy.pidIn('command');
  process.kill(await deploy.pidIn('runner'), 'SIGKILL');
  expect(await deploy.wait()).toEqual({ type: 'unknown' });
  await deploy.start();
  expect(await deploy.wait()).toEqual({ type: 'unknown' });
  expect(alive(command)).toBe(true);
  await haltDeploy(deploy.dir);
  expect(alive(command)).toBe(false);
});

it('is halted with all that it started, even what ignores the request or left its group', async () => {
  const deploy = await prepared(
    `setsid sh -c 'echo $$ >"$TOP/away"; ${WAIT}' & trap '' TERM; echo $$ >"$TOP/deaf"; ${WAIT}`,
  );
  await deploy.start();
  const pids = [await deploy.pidIn('away'), await deploy.pidIn('deaf')];
  await haltDeploy(deploy.dir);
  expect(pids.filter(alive)).toEqual([]);
  expect(await deploy.wait()).toMatchObject({ type: 'ended', code: null });
});

it('ends while a server that it started goes on printing', async () => {
  const deploy = await prepared(`(${WAIT}; echo log; echo 1 >"$TOP/served") &`);
  await deploy.start();
  expect(await deploy.wait()).toEqual({ type: 'ended', code: 0, tail: '' });
  await haltDeploy(deploy.dir);
  await removeDeploy(deploy.dir);
  deploy.go();
  expect(await deploy.pidIn('served')).toBe(1);
});

it('keeps only the end of a long output', async () => {
  const deploy = await prepared('seq 1500000');
  await deploy.start();
  expect((await deploy.wait()).tail).toMatch(/\n1499999\n1500000\n$/);
  const sizes = readdirSync(deploy.dir).map((name) => statSync(path.join(deploy.dir, name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2.5 * 2 ** 20);
});

it('names a program that is missing', async () => {
  const deploy = await prepared('', ['./missing.sh']);
  await deploy.start();
  expect(await deploy.wait()).toEqual({
    type: 'ended',
    code: 127,
    tail: expect.stringContaining('./missing.sh could not be started'),
  });
});
