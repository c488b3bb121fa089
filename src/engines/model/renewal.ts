import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Program } from '../install.ts';
import { openWire, type Wire } from '../wire.ts';

const TIMEOUT_MS = 60_000;

/**
 * A refresh token works once. So the owner's own CLI spends it, in its own way and into its own file. It
 * starts in no project's folder and gets no message, so it calls no model. It ends when its input does.
 */
export async function runOwnersCli<Outcome>(
  { command, args, cwd: chosen }: Omit<Program, 'mounts'> & { cwd?: string },
  env: NodeJS.ProcessEnv,
  talk: (wire: Wire) => Promise<Outcome>,
): Promise<Outcome> {
  const cwd = await mkdtemp(path.join(tmpdir(), 'muster-renewal-'));
  // If it ended with the node, the new refresh token could be issued and never saved.
  const child = spawn(command, args, { cwd: chosen ?? cwd, env, detached: true });
  const kill = () => void child.kill('SIGKILL');
  const limit = setTimeout(kill, TIMEOUT_MS);
  const exited = new Promise<{ code: number | null }>((resolve) => {
    child.once('exit', (code) => resolve({ code })).on('error', () => resolve({ code: null }));
  });
  const { stdin, stdout, stderr } = child;
  try {
    return await talk(openWire({ stdin, stdout, stderr, exited, kill }));
  } finally {
    stdin.end();
    // Output that nobody reads would keep it from ending.
    stdout.on('data', () => {}).resume();
    await exited;
    clearTimeout(limit);
    stdout.destroy();
    await rm(cwd, { recursive: true, force: true });
  }
}
