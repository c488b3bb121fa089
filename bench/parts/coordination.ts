import { setTimeout as sleep } from 'node:timers/promises';
import { startBus } from '../bus.ts';
import { enrolClients, startClients } from '../clients.ts';
import { type Figure, type Part, ranks, rate, sample, type Sizes, timed } from '../figures.ts';
import { openFloor } from '../floor.ts';
import { addChannels, PER_CHANNEL, startMuster, withTasks } from '../muster.ts';
import type { Stage } from '../stage.ts';
import { cpuOf } from '../usage.ts';

const AT_ONCE = 50;
const PAUSE = 20;

async function measure(stage: Stage, { samples, tasks, agents }: Sizes, servers: 1 | 3): Promise<Figure[]> {
  const bus = await startBus(stage, servers);
  const floorTask = await openFloor(stage, bus);
  const muster = await startMuster(stage, `hub-on-${servers}`, { bus });
  const channels = await addChannels(muster.api, Math.ceil(AT_ONCE / PER_CHANNEL));
  const clients = await enrolClients(muster, 'agent', channels, agents);
  await startClients(stage, clients);
  const on = servers === 1 ? 'one server' : 'three servers';

  return withTasks(muster, async (run) => {
    const task = (lane: number, whom = clients[lane % agents]?.name) =>
      run(`@${whom} go`, { channel: channels[lane % channels.length] });
    await rate(tasks, AT_ONCE, floorTask);
    const floor = { name: 'floor', value: await rate(2 * tasks, AT_ONCE, floorTask) };
    await rate(tasks, AT_ONCE, task);
    const hub = muster.pids().slice(0, 1);
    const before = cpuOf(hub);
    const value = await rate(2 * tasks, AT_ONCE, task);
    const cpu = (cpuOf(hub) - before) / (2 * tasks);

    const turns = await sample(samples, async () => ({
      bare: await sleep(PAUSE).then(() => timed(floorTask)),
      one: (await sleep(PAUSE).then(() => task(0))).dispatch,
      all: (await sleep(PAUSE).then(() => task(0, 'anyone'))).dispatch,
    }));
    const times = (which: keyof (typeof turns)[number]) => turns.map((turn) => turn[which]);
    const bare = { name: 'floor', times: times('bare') };
    return [
      ...ranks(`${on}: message to grant`, times('one'), bare),
      ...ranks(`${on}: the same, offered to all ${agents}`, times('all'), bare),
      { name: `${on}: tasks without engines`, value, unit: '/s', against: floor },
      { name: `${on}: the hub's CPU for each`, value: cpu, unit: 'ms' },
    ];
  });
}

/** The hub and the bus alone, with protocol clients in place of nodes. The floor runs on the same servers. */
export const coordination: Part = async (stage, sizes) => [
  ...(await measure(stage, sizes, 1)),
  ...(await measure(stage, sizes, 3)),
];
