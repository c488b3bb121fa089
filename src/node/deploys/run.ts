import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { erase } from '../../system/erase.ts';
import { builtFile } from '../../system/installation.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { isLocked } from '../../system/lock.ts';
import type { Target } from '../settings.ts';
import { deployAt, GRACE_MS, MARK, type Order, POLL_MS, signalIfAlive, TOO_LATE } from './folder.ts';
import { createOutputReader } from './output.ts';

const TAIL_CHARACTERS = 4000;

type DeployOutcome =
  /** `code` is null if a signal ended the command. */
  | { type: 'ended'; code: number | null; tail: string }
  /** It began, and nothing is left that could tell how it ended. */
  | { type: 'unknown' }
  /** And it will not start, but by another `startDeploy`. */
  | { type: 'never-started' };

/**
 * Starts the command in a prepared folder, unless it was ever started there. It outlives this process. False if
 * `notAfter` came first.
 */
export async function startDeploy(
  options: { dir: string; target: Target } & Omit<Order, 'command'>,
): Promise<boolean> {
  const { dir, target, ...rest } = options;
  const deploy = deployAt(dir);
  if (existsSync(deploy.started)) return true;
  if (!existsSync(deploy.prepared)) throw new Error(`${dir} has no checkout to deploy.`);
  await writeJson(deploy.ticket, randomUUID());
  const runner = spawn(process.execPath, [builtFile('deploy-runner.js'), path.resolve(dir)], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  let gone: string | undefined;
  runner.on('error', (error) => (gone = error.message));
  runner.on('exit', (code, signal) => (gone = `its runner ended with ${signal ?? code}`)).unref();
  const order: Order = { command: target.command, ...rest };
  runner.stdin.on('error', () => {}).end(JSON.stringify(order));
  while (!existsSync(deploy.started)) {
    if (runner.exitCode === TOO_LATE) return false;
    if (gone) throw new Error(`The deploy could not be started: ${gone}.`);
    await sleep(10);
  }
  return true;
}

/** Whether it has started. If not, a runner that is still on its way can no longer start it. */
function startedOrRevoked(dir: string): boolean {
  const { ticket, started } = deployAt(dir);
  rmSync(ticket, { force: true });
  return existsSync(started);
}

/**
 * Waits for the outcome, from any process. `onOutput` first gets all the output that is kept, with the
 * deploy's secrets masked. The signal ends only the waiting, which then rejects.
 */
export async function awaitDeploy(
  dir: string,
  { signal, onOutput }: { signal?: AbortSignal; onOutput: (text: string) => void },
): Promise<DeployOutcome> {
  if (!startedOrRevoked(dir)) return { type: 'never-started' };
  const deploy = deployAt(dir);
  const readOutput = createOutputReader(dir);
  for (let tail = ''; ; await sleep(POLL_MS, null, { signal })) {
    // In this order, since the runner writes its output, then the outcome, and then lets go.
    const running = await isLocked(deploy.lock);
    const ended = readJson(deploy.ended) as { code: number | null } | undefined;
    const text = readOutput();
    if (text) onOutput(text);
    tail = (tail + text).slice(-TAIL_CHARACTERS);
    if (ended) return { type: 'ended', code: ended.code, tail };
    if (!running) return { type: 'unknown' };
  }
}

/** Also finds those that left the command's process group, or whose runner is gone. */
function processesOf(mark: string): number[] {
  const pids = process.platform === 'linux' ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.map(Number).filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(`${MARK}=${mark}\0`);
    } catch {
      return false;
    }
  });
}

/** Ends a command that has not ended, with all that it started. What a finished one left running stays. */
export async function haltDeploy(dir: string): Promise<void> {
  const deploy = deployAt(dir);
  if (!startedOrRevoked(dir) || (existsSync(deploy.ended) && !existsSync(deploy.halt))) return;
  const mark = readJson(deploy.started) as string;
  writeFileSync(deploy.halt, '');
  while (!existsSync(deploy.ended) && (await isLocked(deploy.lock))) await sleep(POLL_MS);
  for (const pid of processesOf(mark)) signalIfAlive(pid, 'SIGTERM');
  for (const end = performance.now() + GRACE_MS; processesOf(mark).length > 0; await sleep(POLL_MS)) {
    if (performance.now() > end) for (const pid of processesOf(mark)) signalIfAlive(pid, 'SIGKILL');
  }
}

/** Deletes the folder, and with it the knowledge that the deploy ran. Refuses while the command runs. */
export async function removeDeploy(dir: string): Promise<void> {
  const deploy = deployAt(dir);
  if (startedOrRevoked(dir) && !existsSync(deploy.ended) && (await isLocked(deploy.lock)))
    throw new Error(`The deploy in ${dir} is still running.`);
  rmSync(deploy.prepared, { force: true });
  await erase(deploy.checkout);
  await erase(dir);
}
