import { Command } from 'commander';
import { declareRunning } from './declare/running.ts';

export function createProgram(): Command {
  const program = new Command('muster')
    .option('--home <DIR>', 'the folder of this installation (default: MUSTER_HOME)')
    .option('--json', 'print one JSON value')
    .exitOverride();
  declareRunning(program);
  return program;
}
