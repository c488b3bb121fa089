import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { builtFile } from '../../src/system/installation.ts';
import { median, type Part, sample, timed } from '../figures.ts';
import { addComputer, startMuster } from '../muster.ts';
import { diskOf, familyOf, memoryOf, sharesOf } from '../usage.ts';

/** Half a minute after its start, a node tries the tools that it finds. */
const SETTLING = 40_000;
const WATCHING = 15_000;

/** The package as npm installs it, with its dependencies, and the nats-server that it fetches. */
async function installedSize(dir: string): Promise<number> {
  mkdirSync(dir);
  const npm = (...args: string[]) =>
    execa('npm', [...args, '--ignore-scripts', '--loglevel=error'], { cwd: dir });
  const { stdout: tarball } = await npm('pack', builtFile('..'));
  await npm('install', '--prefix', dir, '--no-audit', '--no-fund', `./${tarball}`);
  return diskOf(path.join(dir, 'node_modules'), String(process.env.MUSTER_NATS_SERVER));
}

/** What Muster takes while it does nothing. */
export const footprint: Part = async (stage) => {
  const size = await installedSize(path.join(stage.dir, 'installed'));
  const muster = await startMuster(stage, 'owner');
  const restart = median(await sample(5, () => muster.stop().then(() => timed(muster.start))));

  // Read before the second computer starts, which would take a share of the pages that the two have in common.
  await sleep(SETTLING);
  const all = familyOf(Number(muster.pids()[0]));
  const memory = memoryOf(all);
  const pid = await addComputer(stage, muster, 'computer', ['general']);
  await sleep(SETTLING);
  const node = familyOf(pid);
  const [allShare = NaN, nodeShare = NaN] = await sharesOf([all, node], () => sleep(WATCHING));
  return [
    { name: 'installed size, with nats-server', value: size, unit: 'MiB', peer: 'installedSize' },
    { name: 'restart to ready', value: restart, unit: 'ms', peer: 'restart' },
    { name: 'idle, all processes of muster up: memory', value: memory, unit: 'MiB', peer: 'idleMemory' },
    { name: 'idle, all processes of muster up: CPU', value: allShare, unit: '% of a core', peer: 'idleCpu' },
    { name: 'an idle node: resident memory', value: memoryOf([pid], 'Rss'), unit: 'MiB' },
    { name: 'an idle node, with what it has started: memory', value: memoryOf(node), unit: 'MiB' },
    { name: 'an idle node, with what it has started: CPU', value: nodeShare, unit: '% of a core' },
  ];
};
