import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { FAULT_KINDS } from '../../src/chaos/faults.ts';
import { makePlan } from '../../src/chaos/plan.ts';
import { createClient } from '../../src/client/client.ts';
import { builtFile } from '../../src/system/installation.ts';
import { createScratch, processesWith, until } from '../support/processes.ts';

const PATIENCE = 600_000;

/** A user whose temporary folder shows what a run leaves behind. */
function startUser({ onTestFinished }) {
  const scratch = createScratch();
  onTestFinished(() => scratch.close());
  const tmp = path.join(scratch.dir, 'tmp');
  mkdirSync(tmp);
  const leftBehind = () => [...readdirSync(tmp), ...processesWith(tmp)];
  return { ...scratch.installation('user', { TMPDIR: tmp }), tmp, leftBehind };
}

const optionsOf = (size: object) => Object.entries(size).map(([name, value]) => `--${name}=${value}`);

/** The first seed whose one fault is of this kind, and strikes a task that only talks. */
function sizeWith(kind: string) {
  for (let seed = 0; ; seed++) {
    const size = { seed, tasks: 1, agents: 2, faults: 1 };
    const [{ job, ...fault }] = makePlan(size).faults;
    if (fault.kind === kind && job.pieces + job.replies === 0 && job.mentions.length === 1) return size;
  }
}

/** A copy of the built Muster, whose hub takes a report from anybody, in any epoch. */
function withoutFencing(dir: string): string {
  const root = path.dirname(builtFile(''));
  for (const name of ['dist', 'package.json'])
    cpSync(path.join(root, name), path.join(dir, name), { recursive: true });
  symlinkSync(path.join(root, 'node_modules'), path.join(dir, 'node_modules'));
  const fence = /(?<=const mayReport(\$\d+)? = \(lease, batch\) => )/;
  const parts = readdirSync(path.join(dir, 'dist/parts')).map((name) => path.join(dir, 'dist/parts', name));
  const fenced = parts.filter((file) => fence.test(readFileSync(file, 'utf8')));
  expect(fenced).not.toEqual([]);
  for (const file of fenced) writeFileSync(file, readFileSync(file, 'utf8').replace(fence, 'true || '));
  return path.join(dir, 'dist/muster.js');
}

// These mostly wait for leases to run out, so they run side by side.
it.concurrent(
  'finds nothing lost, doubled or stuck under every kind of fault',
  { timeout: PATIENCE },
  async (test) => {
    const user = startUser(test);
    // With this seed, a fault of 15 s or more strikes each stage.
    const { code, stdout, stderr } = await user.exec(['chaos', '--json', '--seed', '2935', '--tasks', '24']);
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      tasks: 24,
      faults: FAULT_KINDS.length,
      lost: 0,
      doubled: 0,
      stuck: 0,
    });
    for (const kind of FAULT_KINDS) expect(stderr).toContain(`  ${kind}: `);
    // The checker had something of each sort to judge.
    expect(/^Seen .*\nDelivered .*/m.exec(stderr)[0]).not.toMatch(/\b0 /);
    expect(stderr).toMatch(/^By a person .* [1-9]\d* releases, [1-9]\d* retries/m);
    for (const stage of ['lead', 'fix', 'review', 'deploy']) expect(stderr).toContain(`during a ${stage}`);
    expect(stderr).toMatch(/^After a clean stop +granted within \d.*\nAfter a freeze +granted within \d/m);
    expect(readFileSync(/^Timeline +(.*)/m.exec(stderr)[1], 'utf8')).toContain('Nothing was lost');
    await until('all of it to be gone', () => user.leftBehind().length === 0);
  },
);

it.concurrent('fails when fencing is taken out', { timeout: PATIENCE }, async (test) => {
  const { env, userHome } = startUser(test);
  const args = [withoutFencing(userHome), 'chaos', '--json', ...optionsOf(sizeWith('cut off'))];
  const { code, stdout, stderr } = await promisify(execFile)(process.execPath, args, { env }).catch(
    (error) => error,
  );
  expect(stderr).toMatch(/doubled job-1: The result of job-1 was taken from node-\d after a successor had/);
  expect([code, JSON.parse(stdout).doubled]).toEqual([1, 1]);
});

it.concurrent.for(['SIGINT', 'SIGKILL'] as const)(
  'gives a link to the live cluster, and leaves nothing behind after %s with a node frozen',
  { timeout: PATIENCE },
  async (signal, test) => {
    const user = startUser(test);
    const run = user.start('chaos', '--inspect', ...optionsOf(sizeWith('frozen')));
    const link = new URL((await run.says(/Watch it live: (\S+)\n/))[1]);
    const signedIn = await createClient({ url: link.origin }).call('signIn', {
      secret: link.hash.slice(1),
      device: 'test',
    });
    expect(signedIn.account.ownsHub).toBe(true);
    const isFrozen = (pid: number) => /^State:\s+T/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
    await until('a node to be frozen', () => processesWith(user.tmp).some(isFrozen));

    expect(await run.end(signal)).toBe(signal === 'SIGINT' ? 1 : null);
    await until('all of it to be gone', () => user.leftBehind().length === 0);
  },
);

it.concurrent('refuses more faults than tasks', async (test) => {
  const { code, stderr } = await startUser(test).exec(['chaos', '--tasks', '3', '--faults', '4']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--tasks 4 or more')]);
});
