import { configure } from '../../test/support/team.ts';
import { startBus } from '../bus.ts';
import { type Figure, numbers, type Part, rate } from '../figures.ts';
import { openFloor } from '../floor.ts';
import { addChannels, addComputer, PER_CHANNEL, type Run, startMuster, withTasks } from '../muster.ts';
import { cpuOf, cpuOfOthers, sum } from '../usage.ts';

async function cost(run: Run, tasks: number, pids: number[]): Promise<{ perSecond: number; cpu: Figure[] }> {
  const before = { each: pids.map((pid) => cpuOf([pid])), all: cpuOfOthers() };
  let engines = 0;
  const perSecond = await rate(tasks, PER_CHANNEL, () =>
    run('@agent go').then(({ engineCpu }) => (engines += engineCpu)),
  );
  const all = cpuOfOthers() - before.all;
  const [up = 0, bus = 0, ...nodes] = pids.map((pid, index) => cpuOf([pid]) - Number(before.each[index]));
  const perTask = (name: string, total: number): Figure => ({
    name: `CPU per task: ${name}`,
    value: total / tasks,
    unit: 'ms',
  });
  return {
    perSecond,
    cpu: [
      perTask('the hub, with its own node', up),
      perTask('the other nodes', sum(nodes)),
      perTask('nats-server', bus),
      perTask('the engine', engines),
      { ...perTask('whole computer without the engine', all - engines), peer: 'cpuPerTask' },
    ],
  };
}

/** A stall would show as a long time in which no task ends. */
async function crowd(run: Run, tasks: number, atOnce: number, channels: string[]): Promise<Figure[]> {
  let [last, longest] = [performance.now(), 0];
  const value = await rate(tasks, atOnce, async (lane) => {
    await run('@agent go', { channel: channels[Math.floor(lane / PER_CHANNEL)] });
    [last, longest] = [performance.now(), Math.max(longest, performance.now() - last)];
  });
  return [
    { name: `tasks, ${atOnce} at once`, value, unit: '/s', peer: 'tasksPerSecond' },
    { name: `longest time with none ending, ${atOnce} at once`, value: longest, unit: 'ms' },
  ];
}

/** Tasks without a project, offered to every agent, each agent in a process of its own. */
export const throughput: Part = async (stage, { tasks, agents }) => {
  const floorTask = await openFloor(stage, await startBus(stage, 1));
  await rate(tasks, PER_CHANNEL, floorTask);
  const floor = { name: 'floor', value: await rate(tasks, PER_CHANNEL, floorTask) };

  const muster = await startMuster(stage, 'owner');
  const { api, owner } = muster;
  const more = await addChannels(api, Math.ceil(tasks / PER_CHANNEL) - 1);
  const channels = ['general', ...more];
  await configure(owner, { serves: channels });
  for (const channel of more) await api.call('addToRoster', { channel, agent: 'agent' });
  const pids = muster.pids();
  for (const number of numbers(agents - 1))
    pids.push(await addComputer(stage, muster, `computer-${number}`, channels));

  return withTasks(muster, async (run) => {
    const few = Math.ceil(tasks / 5);
    await rate(few, PER_CHANNEL, () => run('@agent warm up'));
    const { perSecond, cpu } = await cost(run, tasks, pids);
    return [
      {
        name: `tasks, ${agents} agents, ${PER_CHANNEL} at once`,
        value: perSecond,
        unit: '/s',
        against: floor,
        peer: 'tasksPerSecond',
      },
      ...cpu,
      ...(await crowd(run, few, 1, channels)),
      ...(await crowd(run, tasks, Math.ceil(tasks / 4), channels)),
      ...(await crowd(run, tasks, tasks, channels)),
    ];
  });
};
