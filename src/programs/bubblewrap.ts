import path from 'node:path';
import { installAdvice, thisDistribution } from './distribution.ts';
import { findProgram, type FindOptions, type Program } from './program.ts';

const bubblewrap: Program = {
  command: 'bwrap',
  oldestVersion: '0.4.0',
  async sources() {
    const { hasApt, unpackPackage } = await import('./apt.ts');
    const fetch = async (work: string) => path.join(await unpackPackage(work, 'bubblewrap'), 'usr/bin/bwrap');
    return (await hasApt()) ? [{ name: "this system's bubblewrap package", fetch }] : [];
  },
  advice: async () => installAdvice(await thisDistribution(), 'bubblewrap'),
};

/** The full path of bubblewrap, fetched if this computer has none. */
export const findBubblewrap = (options: FindOptions = {}): Promise<string> =>
  findProgram(bubblewrap, options);
