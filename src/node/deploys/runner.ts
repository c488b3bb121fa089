// A program of its own: it runs one deploy's command and records the outcome, whatever becomes of the node.

import { spawn } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson, writeJson } from '../../system/json-file.ts';
import { takeLock } from '../../system/lock.ts';
import { mask, undecidedTail } from '../masking.ts';
import { deployAt, GRACE_MS, MARK, type Order, POLL_MS, signalIfAlive, TOO_LATE } from './folder.ts';
import { createOutputWriter } from './output.ts';

/** A server that the command leaves running holds its output open. */
const LAST_OUTPUT_MS = 1000;
const NOT_STARTED = 127;

const [dir = ''] = process.argv.slice(2);
const deploy = deployAt(dir);
const write = createOutputWriter(dir);

/** Records a stream with the secrets masked. After the call that it gives, the rest is read and dropped. */
function record(stream: Readable, secrets: readonly string[]): () => void {
  let held = '';
  function take(piece: string): void {
    const text = mask(held + piece, secrets);
    const decided = text.length - undecidedTail(text, secrets);
    held = text.slice(decided);
    write(text.slice(0, decided));
  }
  stream.setEncoding('utf8').on('data', take);
  return () => {
    stream.off('data', take).resume();
    write(held);
  };
}

async function run({ command: [program = '', ...args], env, secrets }: Order): Promise<number | null> {
  const child = spawn(program, args, {
    cwd: deploy.checkout,
    env: {
      ...process.env,
      ...env,
      ...secrets,
      PWD: deploy.checkout,
      [MARK]: readJson(deploy.started) as string,
    },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const hidden = Object.values(secrets).toSorted((a, b) => b.length - a.length);
  const recordings = [child.stdout, child.stderr].map((stream) => record(stream, hidden));
  const signalGroup = (signal: NodeJS.Signals) => child.pid && signalIfAlive(-child.pid, signal);
  let halted: number | undefined;
  const watch = setInterval(() => {
    if (halted === undefined && existsSync(deploy.halt)) {
      halted = performance.now();
      signalGroup('SIGTERM');
    }
    if (halted !== undefined && performance.now() - halted > GRACE_MS) signalGroup('SIGKILL');
  }, POLL_MS);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const code = await new Promise<number | null>((resolve) => {
    child.on('exit', resolve).on('error', (error) => {
      write(`${program} could not be started (${error.message}). Check the target's command.\n`);
      resolve(NOT_STARTED);
    });
  });
  clearInterval(watch);
  await Promise.race([closed, sleep(LAST_OUTPUT_MS, null, { ref: false })]);
  if (halted !== undefined) signalGroup('SIGKILL');
  for (const finish of recordings) finish();
  return code;
}

const order = (await json(process.stdin)) as Order;
const lock = await takeLock(deploy.lock, 2000);
if (Date.now() > order.notAfter) process.exitCode = TOO_LATE;
else if (lock && !existsSync(deploy.started)) {
  renameSync(deploy.ticket, deploy.started);
  const folder = await open(dir);
  await folder.sync().finally(() => folder.close());
  await writeJson(deploy.ended, { code: await run(order) });
}
lock?.release();
