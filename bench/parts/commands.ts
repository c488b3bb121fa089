import { execFileSync } from 'node:child_process';
import { builtFile } from '../../src/system/installation.ts';
import { type Figure, medianTime, type Part } from '../figures.ts';
import { startMuster } from '../muster.ts';

/** Whole commands, from spawn to exit. */
export const commands: Part = async (scratch, { samples }) => {
  const { env } = (await startMuster(scratch, 'owner')).owner;
  const time = (...args: string[]) =>
    medianTime(samples, () => execFileSync(process.execPath, args, { env, stdio: 'pipe' }));
  const against = { name: 'node -e 0', value: await time('-e', '0') };
  const figures: Figure[] = [];
  for (const args of [['--help'], ['say', 'general', 'hello']]) {
    const value = await time(builtFile('muster.js'), ...args);
    figures.push({ name: `muster ${args[0]}`, value, unit: 'ms', against });
  }
  return figures;
};
