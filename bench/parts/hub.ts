import { setTimeout as sleep } from 'node:timers/promises';
import type { Scratch } from '../../test/support/processes.ts';
import { type Figure, median, type Part, sample, timed } from '../figures.ts';
import { fillLog } from '../fill.ts';
import { type Muster, startMuster, withTasks } from '../muster.ts';
import { memoryOf } from '../usage.ts';

const SMALL = { messages: 1000, finished: 100 };
const STARTS = 5;
const channel = 'general';

type Filled = Awaited<ReturnType<typeof prepare>>;

/** A stopped hub with this much stored. Memory is read here, while no other hub shares its pages. */
async function prepare(scratch: Scratch, name: string, { messages, finished }: typeof SMALL) {
  const muster = await startMuster(scratch, name);
  const { account } = await muster.api.call('me', {});
  const { task } = await withTasks(muster, (run) => run('@agent go'));
  await muster.stop();
  await fillLog(muster.home, account.handle, messages, { task, copies: finished - 1 });
  const build = await timed(muster.start);
  const built = memoryOf(muster.pids());
  await muster.stop();
  await muster.start();
  await sleep(2000);
  const idle = memoryOf(muster.pids());
  const newest = Number((await muster.api.call('messages', { channel, limit: 1 })).messages[0]?.order);
  const indexing = await timed(() => untilIndexed(muster));
  await muster.stop();
  return { ...muster, build, built, idle, indexing, newest };
}

const restart = (signal: NodeJS.Signals) => (muster: Filled) =>
  muster.stop(signal).then(() => timed(muster.start));

const somewhere = (newest: number) => Math.ceil(newest * (0.3 + 0.7 * Math.random()));

function page({ api, newest }: Filled): Promise<number> {
  const before = somewhere(newest);
  return timed(() => api.call('messages', { channel, before }));
}

const post = ({ api }: Filled) => timed(() => api.call('post', { channel, text: 'hello' }));

const search = ({ api }: Muster) => api.call('search', { query: 'message', limit: 20 });

async function untilIndexed(muster: Muster): Promise<void> {
  while (!(await search(muster)).complete);
}

/** From a task that is found in a random page of history, so that the hub has nothing of it in memory. */
async function taskList({ api, newest }: Filled): Promise<number> {
  const { messages } = await api.call('messages', { channel, before: somewhere(newest) });
  const before = messages.find(({ task }) => task)?.task?.id;
  return timed(() => api.call('tasks', { channel, before, limit: 20 }));
}

const dispatch = (muster: Filled) =>
  withTasks(muster, async (run) => (await sleep(100).then(() => run('@agent go'))).dispatch);

/** A hub with many stored messages and finished tasks, against one with few. */
export const hub: Part = async (scratch, { samples, messages, finished }) => {
  const large = await prepare(scratch, 'large', { messages, finished });
  const small = await prepare(scratch, 'small', SMALL);
  await Promise.all([large.start(), small.start()]);

  const figure = (name: string, unit: Figure['unit'], value: number, ofSmall?: number): Figure => ({
    name: `${messages} messages, ${finished} tasks: ${name}`,
    value,
    unit,
    ...(ofSmall !== undefined && {
      against: { name: `${SMALL.messages} and ${SMALL.finished}`, value: ofSmall },
    }),
  });

  /** The two take turns, so that other load on the computer falls on both alike. */
  async function compare(name: string, count: number, measure: (muster: Filled) => Promise<number>) {
    const pairs = await sample(count, async () => ({
      many: await measure(large),
      few: await measure(small),
    }));
    return figure(name, 'ms', median(pairs.map(({ many }) => many)), median(pairs.map(({ few }) => few)));
  }

  return [
    await compare('muster up to ready', STARTS, restart('SIGTERM')),
    await compare('the same after kill -9', STARTS, restart('SIGKILL')),
    await compare('a page of history, anywhere', samples, page),
    await compare('unread counts', samples, ({ api }) => timed(() => api.call('me', {}))),
    await compare('a search, once indexed', samples, (muster) => timed(() => search(muster))),
    await compare('the newest tasks', samples, ({ api }) => timed(() => api.call('tasks', {}))),
    await compare('a page of tasks, anywhere', samples, taskList),
    await compare('posting a message', samples, post),
    await compare('posted to engine started', samples, dispatch),
    figure('memory, idle', 'MiB', large.idle, small.idle),
    figure('memory after building the views', 'MiB', large.built, small.built),
    figure('building the views', 's', large.build / 1000),
    figure('building the search index', 's', large.indexing / 1000),
  ];
};
