import { cpus, loadavg } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { findBubblewrap } from '../src/programs/bubblewrap.ts';
import { cacheFolder } from '../src/programs/cache.ts';
import { findNatsServer } from '../src/programs/nats-server.ts';
import type { Figure, Part, Sizes } from './figures.ts';
import { busy } from './parts/busy.ts';
import { chat } from './parts/chat.ts';
import { commands } from './parts/commands.ts';
import { coordination } from './parts/coordination.ts';
import { data } from './parts/data.ts';
import { delivery } from './parts/delivery.ts';
import { dispatch } from './parts/dispatch.ts';
import { engines } from './parts/engines.ts';
import { fleet } from './parts/fleet.ts';
import { footprint } from './parts/footprint.ts';
import { hub } from './parts/hub.ts';
import { inputs } from './parts/inputs.ts';
import { page } from './parts/page.ts';
import { recovery } from './parts/recovery.ts';
import { replies } from './parts/replies.ts';
import { throughput } from './parts/throughput.ts';
import { workspaces } from './parts/workspaces.ts';
import { measurePeer } from './peer.ts';
import { createStage } from './stage.ts';
import { table } from './table.ts';

const PARTS: Record<string, Part> = {
  dispatch,
  throughput,
  coordination,
  replies,
  recovery,
  footprint,
  commands,
  fleet,
  hub,
  busy,
  inputs,
  chat,
  data,
  delivery,
  engines,
  workspaces,
  page,
};

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

const program = new Command('npm run bench --')
  .description('Measures the built Muster through its HTTP API, with real processes and every write synced.')
  .addArgument(new Argument('[parts...]', 'what to measure; all by default').choices(Object.keys(PARTS)))
  .option('--samples <N>', 'measurements for each time', count, 50)
  .option('--tasks <N>', 'tasks for throughput', count, 200)
  .option('--agents <N>', 'agents for throughput', count, 10)
  .option('--replies <N>', 'replies to a running engine', count, 1000)
  .option('--fleet <N>', 'agents of the fleet', count, 2000)
  .option('--messages <N>', 'stored messages of the large hub', count, 1_000_000)
  .option('--finished <N>', 'finished tasks of the large hub', count, 100_000)
  .option('--peer <DRIVER>', 'a program that measures the peer, for ratios to it')
  .option('--json', 'print JSON in place of the table')
  .parse();
const { json, peer: driver, ...sizes } = program.opts<Sizes & { json?: true; peer?: string }>();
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
const peer =
  driver === undefined
    ? undefined
    : await measurePeer(driver).catch((error: Error) => program.error(error.message));

const INTERRUPTED = new Error('Interrupted.');
const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(INTERRUPTED));
});
const figures: Figure[] = [];
for (const [name, part] of Object.entries(PARTS)) {
  if (program.args.length > 0 && !program.args.includes(name)) continue;
  console.error(`Measuring ${name}, ${Math.round(process.uptime())} s into the run…`);
  const stage = createStage();
  try {
    figures.push(...(await Promise.race([part(stage, sizes), interrupted])));
  } catch (error) {
    // The other parts' figures are still worth having.
    console.error(`The part ${name} failed:`, error);
    process.exitCode = 1;
    if (error === INTERRUPTED) break;
  } finally {
    await stage.close();
  }
}

const rows = figures.map((figure) => ({ ...figure, peer: figure.peer && peer?.[figure.peer] }));
const { cpu, cores, node, loadBefore } = computer;
const report = json
  ? JSON.stringify({ computer, sizes, figures: rows }, null, 2)
  : `${table(rows)}\n\n${cores} cores of ${cpu}, Node ${node}, load ${loadBefore} before the run`;
// A part that failed may have left timers behind.
process.stdout.write(`${report}\n`, () => process.exit());
