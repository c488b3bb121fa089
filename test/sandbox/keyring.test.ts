import { execa } from 'execa';
import { expect, it } from 'vitest';
import { outcome, provenSandbox } from './tools.ts';

it("takes away the kernel's keyring", async () => {
  // An operation that does not exist: it touches no key, and a kernel that hears it says EOPNOTSUPP.
  const args = [
    '-e',
    `syscall(${process.arch === 'x64' ? 250 : 219}, 9999); print $!{ENOSYS} ? "absent" : "present"`,
  ];
  const cell = await (await provenSandbox()).open({ mounts: [] });
  expect((await outcome(cell.spawn({ command: 'perl', args }))).stdout).toBe('absent');
  expect((await execa('perl', args)).stdout).toBe('present');
});
