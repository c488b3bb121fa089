import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../src/client/client.ts';
import { LEASE_TERM, SECOND } from '../../src/protocol/limits.ts';
import type { Task } from '../../src/protocol/resources.ts';
import { until } from '../../test/support/processes.ts';
import { startBus } from '../bus.ts';
import { enrolClients, FALL_SILENT, HOLD, startClients } from '../clients.ts';
import { type Figure, inLanes, medianTime, type Part, ranks, steadily } from '../figures.ts';
import { addChannels, startMuster, withTasks } from '../muster.ts';
import { memoryOf, sharesOf } from '../usage.ts';

const PER_CHANNEL = 4;
const AGENTS_PER_NEW_TASK = 100;
const RESTING = 10 * SECOND;
const WORKING = 1.5 * LEASE_TERM.usual;

/** Agents that are not online, and unfinished tasks that nobody holds. */
async function countExpired(api: Client): Promise<number> {
  const tasks: Task[] = [];
  for (let more = true; more;) {
    const page = await api.call('tasks', { only: 'unfinished', limit: 500, before: tasks.at(-1)?.id });
    tasks.push(...page.tasks);
    more = page.more;
  }
  const states = [...tasks, ...(await api.call('agents', {}))].map(({ state }) => state);
  return states.filter((state) => !['online', 'planning', 'working'].includes(state)).length;
}

/** Many agents that each hold a task, on one hub and one server, while new tasks come at a fixed rate. */
export const fleet: Part = async (stage, sizes) => {
  const muster = await startMuster(stage, 'hub', { bus: await startBus(stage, 1) });
  const { api } = muster;
  const perSecond = sizes.fleet / AGENTS_PER_NEW_TASK;
  const processes = muster.pids().map((pid) => [pid]);
  const each = (what: string, unit: Figure['unit'], values: number[]): Figure[] =>
    values.map((value, index) => ({
      name: `fleet: ${['hub', 'nats-server'][index]}'s ${what}`,
      value,
      unit,
    }));
  const memory = (when: string) =>
    each(
      `memory, ${when}`,
      'MiB',
      processes.map((pids) => memoryOf(pids, 'Rss')),
    );
  const empty = memory('with no agent');

  const channels = await addChannels(api, Math.ceil(sizes.fleet / PER_CHANNEL));
  const agents = (
    await inLanes(channels, 4, (name) => enrolClients(muster, `of-${name}`, [name], PER_CHANNEL))
  ).flat();
  await startClients(stage, agents);
  // This one shows that an expiry would be counted.
  await startClients(stage, await enrolClients(muster, 'control', ['general'], 1));
  await inLanes(agents, 4, async ({ name, serves: [channel = ''] }) => {
    const { refused } = await api.call('post', { channel, text: `@${name} ${HOLD}` });
    if (refused !== null) throw new Error(refused);
  });
  await sleep(SECOND);
  const resting = await sharesOf(processes, () => sleep(RESTING));

  let grants: number[] = [];
  const working = await withTasks(muster, (run) =>
    sharesOf(processes, async () => {
      await api.call('post', { channel: 'general', text: `@control ${FALL_SILENT}` });
      grants = await steadily(
        perSecond,
        sleep(WORKING),
        async (number) => (await run('@anyone go', { channel: channels[number % channels.length] })).dispatch,
      );
    }),
  );
  const full = memory('at the end');
  const ofControl = 2;
  const expired = await until("the control's presence and lease to expire", async () => {
    const count = await countExpired(api);
    return count >= ofControl && count;
  });

  const routes = {
    'the channels, with unread counts': () => api.call('me', {}),
    'the agents': () => api.call('agents', {}),
    'the newest tasks': () => api.call('tasks', {}),
    'the tasks that need me': () => api.call('tasks', { only: 'needs-me' }),
    'a search': () => api.call('search', { query: 'hold' }),
    'the usage': () => api.call('usage', {}),
  };
  const size = `${agents.length} agents, each holding a task, in ${channels.length} channels`;
  return [
    { name: `fleet of ${size}: false expiries`, value: expired - ofControl, unit: '' },
    ...ranks(`fleet: message to grant, ${perSecond} a second`, grants),
    ...each('CPU, heartbeats alone', '% of a core', resting),
    ...each(`CPU, ${perSecond} tasks a second`, '% of a core', working),
    ...empty,
    ...full,
    ...(await inLanes(Object.entries(routes), 1, async ([name, ask]): Promise<Figure> => ({
      name: `fleet: ${name}, for a member of every channel`,
      value: await medianTime(5, ask),
      unit: 'ms',
    }))),
  ];
};
