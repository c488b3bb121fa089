#!/usr/bin/env node
import { type Command, CommanderError } from 'commander';
import { ShownFailure } from './command.ts';
import { createProgram } from './program.ts';
import { printJson, styled, tell } from './terminal.ts';

// A reader such as `head` may leave before the end, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const program = createProgram();

/** As much of the command line as names a command, such as `muster node set`. */
function chosen(command: Command): string {
  const next = command.commands.find((candidate) => candidate.name() === command.args[0]);
  return next ? `${command.name()} ${chosen(next)}` : command.name();
}

/** Commander's messages, as sentences like all the others. */
const reworded = (message: string): string =>
  message
    .replace(/^error: command-argument value ('.*') is invalid for argument '(\w+)'/s, '$2 cannot be $1')
    .replace(/^error: option '.*?(--\S+) .*?' argument ('.*') is invalid/s, '$1 cannot be $2')
    .replace(/^error: (.)/, (_, letter: string) => letter.toUpperCase());

function fail(error: Error): void {
  const usage = error instanceof CommanderError;
  process.exitCode = usage ? error.exitCode && 2 : 1;
  if (usage && (error.exitCode === 0 || error.code === 'commander.help')) return;
  const message = usage ? reworded(error.message) : error.message;
  tell(styled('red', message));
  if (usage) tell(`See \`${chosen(program)} --help\`.`);
  if (program.opts().json && !(error instanceof ShownFailure)) printJson({ error: message });
}

program.parseAsync().catch(fail);
