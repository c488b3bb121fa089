// The deploy command of a fault run: a program of its own, which tells the witness what it deploys.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { Testimony } from './witness.ts';

const { MUSTER_CHANNEL: channel, MUSTER_TARGET: target, MUSTER_TASK: task } = process.env;
const about = { part: `${channel}/${target}`, session: String(process.pid) };
const commit = execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
const runner = process.ppid;

// The witness hangs up when this computer dies, or the run is over. Nothing then records an outcome.
const witness = connect(String(process.argv[2])).prependListener('error', die).on('close', die);

function die(): never {
  if (process.ppid === runner) process.kill(runner, 'SIGKILL');
  process.exit(1);
}

for (const testimony of [
  { ...about, type: 'prompt', heard: [], commit, task },
  { ...about, type: 'midway' },
  { ...about, type: 'answer', answer: 'deployed' },
] satisfies Testimony[]) {
  witness.write(`${JSON.stringify(testimony)}\n`);
  await once(witness, 'data');
}
process.stdout.write('@anyone Deploy this again.\n', () => process.exit(0));
