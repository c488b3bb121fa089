// A node in a process of its own: it proves the sandbox and runs one script in it.
import { proveSandbox } from '../../src/sandbox/prove.ts';

const [bubblewrap = '', scratchDir = '', script = '', ...shown] = process.argv.slice(2);
const proof = await proveSandbox({ bubblewrap, scratchDir });
if (proof.holds) {
  const mounts = shown.map((dir) => ({ source: dir, target: dir, writable: false }));
  const cell = await proof.sandbox.open({ mounts });
  const child = cell.spawn({ command: 'sh', args: ['-c', script] });
  if (process.env.DIE_AT_ONCE) process.kill(process.pid, 'SIGKILL');
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  await child.exited;
  await proof.sandbox.close();
} else {
  console.log(JSON.stringify(proof));
}
