import { MINUTE } from '../protocol/limits.ts';
import type { Cell } from '../sandbox/sandbox.ts';
import { overRestored } from './reach/dependencies.ts';
import type { FurnishedCell } from './reach/reach.ts';
import { runScript } from './reach/script.ts';
import type { Reporter } from './reporter.ts';
import type { Work } from './work.ts';

const TIMEOUT = 30 * MINUTE;
const KEPT_OUTPUT = 16_000;
const SHOWN_OUTPUT = 600;

interface Running {
  signal: AbortSignal;
  reporter: Pick<Reporter, 'safe'>;
}

/** Runs one of a project's own commands in the sandbox. `output` is its masked end. */
export async function runCommand(cell: Cell, command: string, { signal, reporter }: Running) {
  const { code, output, errors } = await runScript(cell, `exec 2>&1; ${command}`, {
    signal,
    timeout: TIMEOUT,
  });
  const ending = code === null ? 'did not finish' : `ended with ${code}`;
  return {
    passed: code === 0,
    ending,
    output: reporter
      .safe(output + errors, Infinity)
      .trim()
      .slice(-KEPT_OUTPUT),
  };
}

/** Runs a set-up command over the dependencies of an earlier one, where they fit. */
export async function setUp(cell: FurnishedCell, command: string, running: Running) {
  const { dependencies } = cell;
  if (await dependencies.restore(command)) {
    const outcome = await runCommand(cell, overRestored(command), running);
    if (outcome.passed) return { ...outcome, reused: true };
    // They may be the cause.
    await dependencies.remove();
  }
  const outcome = await runCommand(cell, command, running);
  if (outcome.passed) await dependencies.keep();
  return { ...outcome, reused: false };
}

/** A set-up that fails is no reason to stop: the session may well mend it. */
export async function runSetup(cell: FurnishedCell, work: Work): Promise<void> {
  const command = work.hold.grant().project?.setup;
  if (!command || !work.workspace) return;
  const { passed, ending, output } = await setUp(cell, command, work);
  if (!passed) work.reporter.note(`The project's set-up command ${ending}. ${output.slice(-SHOWN_OUTPUT)}`);
}
