// A node in a process of its own: it proves the sandbox and runs one script in it.

import { writeFileSync } from 'node:fs';
import { proveSandbox } from '../../src/sandbox/prove.ts';

const [bubblewrap = '', scratchDir = '', script = '', ...shown] = process.argv.slice(2);
const proof = await proveSandbox({ bubblewrap, scratchDir });
if (proof.holds) {
  const mounts = shown.map((dir) => ({ source: dir, target: dir, writable: false }));
  const { HOLD_AND_DIE: hold } = process.env;
  // With a door it gets a new network, in which no bubblewrap waits yet.
  const cell = await proof.sandbox.open({ mounts, hosts: hold ? [{ host: 'localhost', port: 4000 }] : [] });
  if (hold) writeFileSync(hold, '');
  const child = cell.spawn({ command: 'sh', args: ['-c', script] });
  if (hold) process.kill(process.pid, 'SIGKILL');
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  await child.exited;
  await proof.sandbox.close();
} else {
  console.log(JSON.stringify(proof));
}
