import { MINUTE } from '../protocol/limits.ts';
import type { Cell } from '../sandbox/sandbox.ts';
import type { Work } from './work.ts';

const TIMEOUT = 30 * MINUTE;
const KEPT_OUTPUT = 16_000;
const SHOWN_OUTPUT = 600;

/** Runs one of a project's own commands in the sandbox. `output` is its masked end. */
export async function runCommand(cell: Cell, command: string, { signal, reporter }: Work) {
  signal.throwIfAborted();
  const child = cell.spawn({ command: '/bin/sh', args: ['-c', `exec 2>&1; ${command}`] });
  const timer = setTimeout(child.kill, TIMEOUT);
  signal.addEventListener('abort', child.kill);
  let output = '';
  child.stdin.end();
  child.stderr.resume();
  child.stdout
    .setEncoding('utf8')
    .on('data', (text: string) => (output = (output + text).slice(-2 * KEPT_OUTPUT)));
  const { code } = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', child.kill);
  signal.throwIfAborted();
  const ending = code === null ? 'did not finish' : `ended with ${code}`;
  return { passed: code === 0, ending, output: reporter.safe(output, Infinity).trim().slice(-KEPT_OUTPUT) };
}

/** A set-up that fails is no reason to stop: the session may well mend it. */
export async function runSetup(cell: Cell, work: Work): Promise<void> {
  const command = work.hold.grant().project?.setup;
  if (!command || !work.workspace) return;
  const { passed, ending, output } = await runCommand(cell, command, work);
  if (!passed) work.reporter.note(`The project's set-up command ${ending}. ${output.slice(-SHOWN_OUTPUT)}`);
}
