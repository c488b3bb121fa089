import { data } from './parts/data.ts';
import { cpus, loadavg } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { findBubblewrap } from '../src/programs/bubblewrap.ts';
import { cacheFolder } from '../src/programs/cache.ts';
import { findNatsServer } from '../src/programs/nats-server.ts';
import { createScratch } from '../test/support/processes.ts';
import type { Figure, Part, Sizes } from './figures.ts';
import { chat } from './parts/chat.ts';
import { commands } from './parts/commands.ts';
import { delivery } from './parts/delivery.ts';
import { dispatch } from './parts/dispatch.ts';
import { engines } from './parts/engines.ts';
import { hub } from './parts/hub.ts';
import { recovery } from './parts/recovery.ts';
import { throughput } from './parts/throughput.ts';
import { workspaces } from './parts/workspaces.ts';

const PARTS: Record<string, Part> = {
  dispatch,
  throughput,
  recovery,
  delivery,
  engines,
  workspaces,
  chat,
  data,
  commands,
  hub,
};

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

const rounded = (value: number) => Number(value.toPrecision(3));

function table(figures: Figure[]): string {
  const rows = figures.map(({ name, value, unit, against }) => [
    name,
    `${rounded(value)} ${unit}`,
    against ? `${against.name}: ${rounded(against.value)} ${unit}` : '',
    against ? `${rounded(value / against.value)}x` : '',
  ]);
  const lines = [['measure', 'figure', 'against', 'ratio'], ['---', '---', '---', '---'], ...rows];
  const width = (column: number) => Math.max(...lines.map((cells) => String(cells[column]).length));
  return lines
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(width(column))).join(' | ')} |`)
    .join('\n');
}

const program = new Command('npm run bench --')
  .description('Measures the built Muster through its HTTP API, with real processes and every write synced.')
  .addArgument(new Argument('[parts...]', 'what to measure; all by default').choices(Object.keys(PARTS)))
  .option('--samples <N>', 'measurements for each time', count, 100)
  .option('--tasks <N>', 'tasks for throughput', count, 200)
  .option('--agents <N>', 'agents for throughput', count, 10)
  .option('--messages <N>', 'stored messages of the large hub', count, 1_000_000)
  .option('--json', 'print JSON in place of the table')
  .parse();
const { json, ...sizes } = program.opts<Sizes & { json?: true }>();
if (process.platform !== 'linux') program.error('The benchmark reads /proc, so it runs on Linux only.');

// Each process gets a home of its own, from which this user's cache is out of sight.
process.env.MUSTER_NATS_SERVER = await findNatsServer({ onProgress: console.error });
await findBubblewrap();
process.env.PATH = `${process.env.PATH}:${cacheFolder()}`;

const computer = {
  cpu: cpus()[0]?.model,
  cores: cpus().length,
  node: process.version,
  loadBefore: loadavg()[0],
};
const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('Interrupted.')));
});
const figures: Figure[] = [];
for (const [name, part] of Object.entries(PARTS)) {
  if (program.args.length > 0 && !program.args.includes(name)) continue;
  console.error(`Measuring ${name}…`);
  const scratch = createScratch();
  figures.push(...(await Promise.race([part(scratch, sizes), interrupted]).finally(() => scratch.close())));
}

const { cpu, cores, node, loadBefore } = computer;
console.log(
  json
    ? JSON.stringify({ computer, sizes, figures }, null, 2)
    : `${table(figures)}\n\n${cores} cores of ${cpu}, Node ${node}, load ${loadBefore} before the run`,
);
