import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { execa } from 'execa';
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  bubblewrap,
  bubblewrapAfter,
  folderWith,
  loneNode,
  outcome,
  processesWith,
  provenSandbox,
  shell,
} from './tools.ts';

const openCell = async () => (await provenSandbox()).open({ mounts: [] });
const patiently = { timeout: 30_000 };

/** Leaves a detached process that carries `mark`, and says so. */
const detach = (mark: string) => `(setsid sh -c 'echo up; exec >&- 2>&-; sleep 300; : ${mark}' &) | head -1`;

it('passes on arguments, input, output and the exit code as they are', async () => {
  const child = (await openCell()).spawn({
    command: 'sh',
    args: ['-c', 'cat; printf %s "$1" >&2; exit 7', '', '--bind $(x) "y"\n*'],
  });
  child.stdin.end('input');
  expect(await outcome(child)).toEqual({ stdout: 'input', stderr: '--bind $(x) "y"\n*', code: 7 });
});

it.each([
  [{ command: 'absent' }, 'absent: no such program'],
  [{ cwd: '/absent' }, '/absent'],
  [{ mounts: [{ source: '/absent', target: '/x', writable: false }] }, '/absent'],
  [{ mounts: [{ source: 'relative', target: '/x', writable: false }] }, 'absolute'],
  [{ env: { TEXT: 'a\0b' } }, 'NUL'],
])('says why %j cannot start', async (command, reason) => {
  expect(await shell(await openCell(), 'true', command)).toMatchObject({
    code: null,
    stderr: expect.stringContaining(reason),
  });
});

it("gives the session's variables to it alone, and none of the node's", async () => {
  const [token, leak] = [randomUUID(), randomUUID()];
  vi.stubEnv('FORGE_TOKEN', leak);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cell = await (await provenSandbox()).open({ mounts: [], env: { TOKEN: token, WHO: 'cell' } });
  const mark = randomUUID();
  const child = cell.spawn({ command: 'sh', args: ['-c', 'echo; cat', mark], env: { WHO: 'command' } });
  await once(child.stdout, 'data');
  expect(processesWith(mark)).not.toEqual([]);
  expect(processesWith(token)).toEqual([]);
  const { stdout } = await shell(cell, 'env; cat /proc/1/environ', { env: { WHO: 'command' } });
  expect(stdout.split('\n')).toEqual(
    expect.arrayContaining([
      `TOKEN=${token}`,
      'WHO=command',
      `HTTPS_PROXY=${cell.origin}`,
      `http_proxy=${cell.origin}`,
    ]),
  );
  expect(stdout).not.toContain(leak);
});

it('passes on no descriptor, not even one that the node inherited', async () => {
  const file = fs.openSync(`${folderWith({ 'left-open': '' })}/left-open`, 'r');
  onTestFinished(() => fs.closeSync(file));
  const stdio = ['pipe', 'pipe', 'pipe', ...Array(40).fill('ignore'), file];
  const run = (args: string[]) => spawnSync(process.execPath, args, { stdio, encoding: 'utf8' }).stdout;
  const script = 'ls -l /proc/1/fd/ /proc/self/fd/';
  const confined = run((await loneNode())(script));
  expect(confined).toContain('socket:');
  expect(confined).not.toMatch(/left-open|net:|user:|sockstat/);
  expect(run(['-p', 'child_process.execSync("ls -l /proc/self/fd/").toString()'])).toContain('left-open');
});

function ownChildAbove(pid: number): number {
  const parent = Number(/^PPid:\t(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
  return parent === process.pid ? pid : ownChildAbove(parent);
}

it.each(['exit', 'kill', 'close', 'bubblewrap dies'])('leaves no detached process after: %s', async (end) => {
  const [cell, mark] = [await openCell(), randomUUID()];
  const child = cell.spawn({ command: 'sh', args: ['-c', `${detach(mark)}; cat`] });
  await once(child.stdout, 'data');
  const tree = processesWith(mark);
  expect(tree.length).toBeGreaterThanOrEqual(2);
  if (end === 'exit') child.stdin.end();
  else if (end === 'kill') child.kill();
  else if (end === 'close') void cell.close();
  else process.kill(ownChildAbove(tree[0]), 'SIGKILL');
  expect(await child.exited).toEqual({ code: end === 'exit' ? 0 : null });
  expect(processesWith(mark)).toEqual([]);
  child.kill();
});

it('can be killed at any moment of its start', async () => {
  const [cell, mark] = [await openCell(), randomUUID()];
  for (let moment = 0; moment < 15; moment++) {
    const child = cell.spawn({ command: 'sh', args: ['-c', `sleep 300; : ${mark}`] });
    setTimeout(() => child.kill(), moment);
    expect(await child.exited).toEqual({ code: null });
    expect(processesWith(mark)).toEqual([]);
  }
});

it('leaves no process when the node is killed', async () => {
  const mark = randomUUID();
  const node = spawn(process.execPath, (await loneNode())(`${detach(mark)}; sleep 300`));
  await once(node.stdout, 'data');
  expect(processesWith(mark).length).toBeGreaterThanOrEqual(3);
  node.kill('SIGKILL');
  await expect.poll(() => processesWith(mark), patiently).toEqual([]);
});

it('starts nothing when the node has died before bubblewrap could watch it', async () => {
  const [mark, hold] = [randomUUID(), `${folderWith()}/hold`];
  // The shell stays until bubblewrap has ended, which it would not before the command has.
  const late = bubblewrapAfter(
    `if [ -e ${hold} ]; then while [ -e ${hold} ]; do sleep 0.01; done; '${bubblewrap}' "$@"; exit; fi`,
  );
  const args = (await loneNode(late))(`sleep 300; : ${mark}`);
  const node = await execa(process.execPath, args, { env: { HOLD_AND_DIE: hold }, reject: false });
  expect(node.signal).toBe('SIGKILL');
  await expect.poll(() => processesWith(late), patiently).not.toEqual([]);
  fs.rmSync(hold);
  await expect.poll(() => processesWith(late), patiently).toEqual([]);
  expect(processesWith(mark)).toEqual([]);
});
