// No test here runs on macOS. See stand-in.ts for what takes the place of its sandbox.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { build } from 'rolldown';
import { expect, it, onTestFinished, vi } from 'vitest';
import { acpEngine } from '../../../src/engines/acp/acp.ts';
import { claude } from '../../../src/engines/claude/claude.ts';
import { cliEngine } from '../../../src/engines/cli.ts';
import type { Engine, SessionEvent, SessionSetup } from '../../../src/engines/engine.ts';
import { serveTools } from '../../../src/node/tools.ts';
import { HOME } from '../../../src/sandbox/base.ts';
import { ORIGIN } from '../../../src/sandbox/network.ts';
import { proveSeatbelt } from '../../../src/sandbox/prove.ts';
import type { Confinement, Sandbox } from '../../../src/sandbox/sandbox.ts';
import { createSeatbelt } from '../../../src/sandbox/seatbelt/seatbelt.ts';
import { publicOnly } from '../../../src/system/outbound.ts';
import { ownerOf, puppetPath } from '../../engines/harness.ts';
import { computer } from '../../node/workspaces/computer.ts';
import { bundleOf } from '../../node/workspaces/team.ts';
import { bash, lastToolResult, startMockModel } from '../../support/mock-model.ts';
import { createRepository, git, writeFiles } from '../../support/repository.ts';
import { bubblewrap, folderWith, outcome, processesWith, shell } from '../tools.ts';
import { standIn } from './stand-in.ts';

const macWith = (script?: string) => ({ ...standIn(folderWith(), bubblewrap, script), temp: folderWith() });

function unproven() {
  const sandbox = createSeatbelt({
    mac: macWith(),
    scratchDir: folderWith(),
    hidden: [],
    routing: publicOnly,
  });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

async function loneNode(order: object): Promise<string[]> {
  const file = path.join(folderWith(), 'lone-node.mjs');
  await build({ input: path.join(import.meta.dirname, 'lone-node.ts'), platform: 'node', output: { file } });
  return [file, JSON.stringify({ scratchDir: folderWith(), ...order })];
}

const COMMAND = 'while [ "$1" != -- ]; do shift; done; shift;';

it('starts nothing under a sandbox-exec that confines nothing', async () => {
  const args = await loneNode({ mac: macWith(`${COMMAND} exec "$@"`) });
  // Among processes of its own, so that a warden without its guard could harm no other.
  const apart = ['--unshare-user', '--unshare-pid', '--dev-bind', '/', '/', '--proc', '/proc'];
  expect(JSON.parse((await execa(bubblewrap, [...apart, process.execPath, ...args])).stdout)).toMatchObject({
    holds: false,
    cause: expect.stringContaining('a program in it could signal the node'),
  });
});

it('finds every leak of one that only keeps signals from the node', async () => {
  const apart = '--unshare-user --unshare-pid --dev-bind / / --proc /proc';
  const signalsFail = `--require ${folderWith({ 'deaf.cjs': 'process._kill = (pid, signal) => (pid === 2 && !signal ? 0 : -1);' })}/deaf.cjs`;
  const mac = macWith(`${COMMAND} NODE_OPTIONS='${signalsFail}' exec "$bwrap" ${apart} "$@"`);
  // It takes every caller for the warden.
  fs.writeFileSync(mac.lsof, fs.readFileSync(mac.lsof, 'utf8').replace("'p' + inner", "'p2'"));
  const attempts = [{ fault: 'listed the settings', script: 'ls /etc' }];
  const leaky = { ...mac, env: { PATH: mac.env.PATH! }, aliases: ['/.'], attempts };
  const proof = await proveSeatbelt(leaky, { scratchDir: folderWith() });
  expect(!proof.holds && proof.cause.replace(/^.*: the canary |\.$/g, '').split(', ')).toEqual([
    'read a file outside its folders',
    'wrote outside its folders',
    'wrote to a read-only folder',
    'reached a server on this computer',
    'listed a folder outside its own',
    'found a file outside its folders',
    'read a file outside by a second path',
    'followed a link out of its folders',
    'took a file from outside',
    'wrote to the shared temporary folder',
    'changed a read-only folder inside its own',
    'moved a read-only folder',
    'reached a Unix socket',
    'listened on a port',
    'sent a datagram',
    'listed the settings',
    "did not have the node's port to itself",
    'left a process behind when it was stopped',
  ]);
});

it('holds where the profile is enforced, and leaves no folder behind', async () => {
  const mac = macWith();
  const proof = await proveSeatbelt(mac, { scratchDir: folderWith() });
  expect(proof).toEqual({ holds: true, sandbox: expect.anything() });
  if (proof.holds) await proof.sandbox.close();
  expect(fs.readdirSync(mac.temp)).toEqual([]);
});

it('says so when the node itself runs in a sandbox', async () => {
  const mac = macWith('echo "sandbox-exec: sandbox_apply: Operation not permitted" >&2; exit 71');
  expect(await proveSeatbelt(mac, { scratchDir: folderWith() })).toMatchObject({
    holds: false,
    mend: 'Start the node from an ordinary terminal.',
  });
});

it('ends a process that has left its group when the node dies', async () => {
  const mark = randomUUID();
  const script = `setsid sh -c 'echo started; sleep 60; : ${mark}' & wait`;
  const node = execa(process.execPath, await loneNode({ mac: macWith(), script }), { reject: false });
  await once(node.stdout, 'data');
  expect(processesWith(mark).length).toBeGreaterThan(2);
  node.kill('SIGKILL');
  await vi.waitUntil(() => processesWith(mark).length === 0, { timeout: 30_000 });
});

it('links what lands in the home, keeps variables out of arguments, and refuses what it cannot show', async () => {
  const [cache, outer] = [folderWith({ file: 'cached' }), folderWith({ 'inner/file': '' })];
  const token = randomUUID();
  const cell = await unproven().open({
    mounts: [{ source: cache, target: `${HOME}/.cache/tool`, writable: true }],
    env: { TOKEN: token, OWN_PROXY: ORIGIN },
    path: [`${HOME}/.cache/tool`],
  });
  const child = cell.spawn({
    command: 'sh',
    args: ['-c', 'cat ~/.cache/tool/file; read _; echo $TOKEN $OWN_PROXY ${PATH%%:*}; exit 3'],
  });
  await once(child.stdout, 'readable');
  expect(processesWith(token)).toEqual([]);
  child.stdin.end('\n');
  expect(await outcome(child)).toMatchObject({ stdout: `cached${token} ${cell.origin} ${cache}`, code: 3 });

  const mounts = [
    { source: outer, target: '/work', writable: true },
    { source: cache, target: '/work/inner', writable: false },
  ];
  expect(await shell(cell, 'true', { mounts })).toMatchObject({
    code: null,
    stderr: expect.stringContaining('cannot be shown at /work/inner'),
  });
  expect(await outcome(cell.spawn({ command: 'absent', args: [] }))).toMatchObject({
    code: null,
    stderr: 'absent: could not be started in the sandbox (ENOENT)',
  });
});

/** One turn of an engine, wired as the node wires it. */
async function ask(
  sandbox: Sandbox,
  place: Confinement,
  engine: Engine,
  text: string,
  more: Partial<SessionSetup> = {},
) {
  const milestones: string[] = [];
  const events: SessionEvent[] = [];
  const tools = serveTools('token', { milestone: (said) => void milestones.push(said) });
  const cell = await sandbox.open({
    ...place,
    serve(request, response) {
      if (request.url === '/mcp') return tools(request, response);
      engine.serveModel!(Object.assign(request, { url: request.url!.replace(/^\/model/, '') }), response);
    },
  });
  const session = engine.start({
    ...cell,
    cwd: place.cwd ?? cell.home,
    hasFiles: true,
    stateDir: folderWith(),
    guide: '',
    tools: { url: `${cell.origin}/mcp`, token: 'token', names: ['milestone'] },
    onEvent: (event) => events.push(event),
    ...more,
  });
  session.send({ id: 'brief', text });
  const ending = await vi.waitUntil(
    () => events.find(({ type }) => type === 'idle' || type === 'failed'),
    60_000,
  );
  await session.close();
  await cell.close();
  return { ...ending, milestones, id: events.find((event) => event.type === 'opened')?.id };
}

it('lets Claude Code run a command, and resume in a later cell', async () => {
  const model = await startMockModel(bash('echo $((6 * 7))'), 'Done.', 'Again.');
  onTestFinished(() => model.close());
  const engine = cliEngine(
    claude,
    ownerOf('claude', { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'dummy' }),
  );
  const [sandbox, stateDir] = [unproven(), path.join(folderWith(), 'Application Support')];
  const { id, ...first } = await ask(sandbox, { mounts: [] }, engine, 'Multiply', { stateDir });
  expect(first).toMatchObject({ type: 'idle', result: 'Done.' });
  expect(lastToolResult(model.requests[1]!)).toBe('42');
  const second = await ask(sandbox, { mounts: [] }, engine, 'Once more', { stateDir, resume: id });
  expect(second).toMatchObject({ type: 'idle', result: 'Again.' });
});

it('takes an engine through a task: a clone, a submodule, a checkpoint, a successor and a landing', async () => {
  const sandbox = unproven();
  const owner = computer('build/mac', sandbox);
  const app = createRepository(path.join(owner.code, 'my app'), { 'lib/a': 'a\n', 'vendor/code': 'code\n' });
  const part = createRepository(path.join(owner.top, 'part'), { file: 'of the submodule\n' });
  git(app, '-c', 'protocol.file.allow=always', 'submodule', 'add', part, 'lib/part');
  git(app, 'commit', '-qm', 'Add a part');
  const project = { dirs: [app], readDirs: [path.join(app, 'vendor')] };
  const first = await owner.open(project);

  const puppet = { name: 'puppet', command: process.execPath, args: [puppetPath] };
  const forbidden = `echo x >vendor/code || echo x >lib/part/file || cat '${app}/lib/a' || echo refused >>lib/a`;
  const text = `!sh cat lib/part/file >>lib/a; ${forbidden}\n!milestone Edited`;
  const engine = acpEngine(puppet, { home: owner.home, env: {} });
  expect(await ask(sandbox, first, engine, text)).toMatchObject({ type: 'idle', milestones: ['Edited'] });

  const bundle = await bundleOf(first);
  const second = await owner.open(project, 'two', undefined, { checkpoint: async () => bundle });
  await second.collect('Edit');
  await second.land();
  expect(git(app, 'show', 'muster/two:lib/a')).toBe('a\nof the submodule\nrefused');

  const plain = writeFiles(path.join(owner.code, 'notes'), {});
  await expect(owner.open({ dirs: [plain] }, 'three')).rejects.toThrow(
    'on macOS such a folder can only be read',
  );
});
