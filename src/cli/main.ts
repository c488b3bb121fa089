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

function fail(error: Error): void {
  const usage = error instanceof CommanderError;
  process.exitCode = usage ? error.exitCode && 2 : 1;
  if (usage && (error.exitCode === 0 || error.code === 'commander.help')) return;
  const message = error.message.replace(/^error: (.)/, (_, letter: string) => letter.toUpperCase());
  tell(styled('red', message));
  if (usage) tell(`See \`${chosen(program)} --help\`.`);
  if (program.opts().json && !(error instanceof ShownFailure)) printJson({ error: message });
}

program.parseAsync().catch(fail);
