import { LIMITS } from '../../src/protocol/limits.ts';
import { type Part, rate } from '../figures.ts';
import { onFloor } from '../floor.ts';
import { addEngine, startMuster, startUntil, withTasks } from '../muster.ts';
import { cpuOf, cpuOfOthers, sum } from '../usage.ts';

/** One less than a channel's places, since a task gives its own back just after it shows as done. */
const AT_ONCE = LIMITS.places - 1;

/** Tasks without a project, offered to every agent, each agent in a process of its own. */
export const throughput: Part = async (scratch, { tasks, agents }) => {
  const floor = await onFloor(scratch.dir, (task) => rate(tasks, AT_ONCE, task));

  const muster = await startMuster(scratch, 'owner');
  const pids = muster.pids();
  for (let number = 2; number <= agents; number++) {
    const computer = scratch.installation(`computer-${number}`);
    const { link } = await muster.api.call('invite', {
      handle: 'agent',
      machine: true,
      channels: ['general'],
    });
    const { agent } = (await computer.json('join', String(link), '--serve')) as { agent: string };
    await muster.api.call('addToRoster', { channel: 'general', agent });
    await addEngine(computer);
    pids.push(Number((await startUntil(computer, 'Node is ready', 'node', 'start')).child.pid));
  }

  return withTasks(muster, async (run) => {
    await rate(Math.ceil(tasks / 5), AT_ONCE, () => run('@agent warm up'));
    const before = { each: pids.map((pid) => cpuOf([pid])), all: cpuOfOthers() };
    let engines = 0;
    const value = await rate(tasks, AT_ONCE, () =>
      run('@agent go').then(({ engineCpu }) => (engines += engineCpu)),
    );
    const all = cpuOfOthers() - before.all;
    const [up = 0, bus = 0, ...nodes] = pids.map((pid, index) => cpuOf([pid]) - Number(before.each[index]));
    return [
      { name: `tasks, ${agents} agents`, value, unit: '/s', against: { name: 'floor', value: floor } },
      { name: 'CPU per task: the hub, with its own node', value: up / tasks, unit: 'ms' },
      { name: 'CPU per task: the other nodes', value: sum(nodes) / tasks, unit: 'ms' },
      { name: 'CPU per task: nats-server', value: bus / tasks, unit: 'ms' },
      { name: 'CPU per task: the engine', value: engines / tasks, unit: 'ms' },
      { name: 'CPU per task: whole computer without the engine', value: (all - engines) / tasks, unit: 'ms' },
    ];
  });
};
