import { MINUTE } from '../protocol/limits.ts';
import type { Cell } from '../sandbox/sandbox.ts';
import type { Work } from './work.ts';

const TIMEOUT = 30 * MINUTE;
const KEPT_OUTPUT = 8000;
const SHOWN_OUTPUT = 600;

/** Runs a project's set-up command. A failure is no reason to stop: the session may well mend it. */
export async function runSetup(cell: Cell, command: string, { signal, reporter }: Work): Promise<void> {
  signal.throwIfAborted();
  const child = cell.spawn({ command: '/bin/sh', args: ['-c', `exec 2>&1; ${command}`] });
  const timer = setTimeout(child.kill, TIMEOUT);
  signal.addEventListener('abort', child.kill);
  let output = '';
  child.stdin.end();
  child.stderr.resume();
  child.stdout
    .setEncoding('utf8')
    .on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  const { code } = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', child.kill);
  signal.throwIfAborted();
  if (code === 0) return;
  const tail = reporter.safe(output, Infinity).trim().slice(-SHOWN_OUTPUT);
  reporter.note(
    `The project's set-up command ${code === null ? 'did not finish' : `ended with ${code}`}. ${tail}`,
  );
}
