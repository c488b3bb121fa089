import type { Readable } from 'node:stream';
import { MINUTE } from '../../protocol/limits.ts';
import type { Cell } from '../../sandbox/sandbox.ts';
import type { ConfinedCommand } from '../../system/confined.ts';

const KEPT_CHARACTERS = 32_000;

interface ScriptOptions extends Partial<Omit<ConfinedCommand, 'command'>> {
  signal?: AbortSignal;
  timeout?: number;
}

async function endOf(stream: Readable): Promise<string> {
  let end = '';
  for await (const text of stream.setEncoding('utf8')) end = (end + String(text)).slice(-KEPT_CHARACTERS);
  return end;
}

/** Runs a shell script in the sandbox, and gives the end of what it printed. Rejects only on the signal. */
export async function runScript(cell: Cell, script: string, options: ScriptOptions = {}) {
  const { signal, timeout = 30 * MINUTE, args = [], ...rest } = options;
  signal?.throwIfAborted();
  const child = cell.spawn({ ...rest, command: '/bin/sh', args: ['-c', script, 'sh', ...args] });
  const timer = setTimeout(child.kill, timeout);
  signal?.addEventListener('abort', child.kill);
  child.stdin.end();
  const [output, errors, { code }] = await Promise.all([
    endOf(child.stdout),
    endOf(child.stderr),
    child.exited,
  ]);
  clearTimeout(timer);
  signal?.removeEventListener('abort', child.kill);
  signal?.throwIfAborted();
  return { code, output, errors };
}
