import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { CLOCK } from '../../src/chaos/cluster.ts';
import { tempFolder } from '../support/cluster.ts';

it("sets a process's wall clock wrong", () => {
  const cwd = tempFolder();
  writeFileSync(path.join(cwd, 'clock.mjs'), CLOCK);
  writeFileSync(path.join(cwd, 'clock'), String(3_600_000_000));
  const script = `
    const before = Date.now();
    process.emit('SIGUSR2');
    const hours = (time) => Math.round((time - before) / 3_600_000);
    console.log(JSON.stringify([hours(Date.now()), hours(new Date()), +new Date(5), new Date() instanceof Date]));`;
  const printed = execFileSync(process.execPath, ['--import', './clock.mjs', '-e', script], { cwd });
  expect(JSON.parse(String(printed))).toEqual([1000, 1000, 5, true]);
});
