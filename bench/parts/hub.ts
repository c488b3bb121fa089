import { setTimeout as sleep } from 'node:timers/promises';
import { fillLog } from '../fill.ts';
import { type Figure, median, type Part, sample, timed } from '../figures.ts';
import { type Muster, startMuster, withTasks } from '../muster.ts';
import { memoryOf } from '../usage.ts';

const SMALL = 1000;
const STARTS = 5;

/** Fills the log, and gives how long the next start takes, in which the views are built from it. */
async function fill(muster: Muster, count: number): Promise<number> {
  const { account } = await muster.api.call('me', {});
  await muster.stop();
  await fillLog(muster.home, account.handle, count);
  return timed(muster.start);
}

async function measure(muster: Muster, samples: number): Promise<Figure[]> {
  const { api } = muster;
  const channel = 'general';
  const afterBuild = memoryOf(muster.pids());
  const restart = async (signal: NodeJS.Signals) =>
    median(await sample(STARTS, () => muster.stop(signal).then(() => timed(muster.start))));
  const time = async (call: () => unknown) => median(await sample(samples, () => timed(call)));

  const [start, startAfterKill] = [await restart('SIGTERM'), await restart('SIGKILL')];
  await sleep(2000);
  const idle = memoryOf(muster.pids());
  const newest = Number((await api.call('messages', { channel, limit: 1 })).messages[0]?.order);
  const anywhere = () => Math.ceil(newest * (0.1 + 0.9 * Math.random()));
  const page = await time(() => api.call('messages', { channel, before: anywhere() }));
  const post = await time(() => api.call('post', { channel, text: 'hello' }));
  const dispatch = await withTasks(muster, (run) =>
    sample(samples, async () => (await sleep(100).then(() => run('@agent go'))).dispatch),
  );
  return [
    { name: 'muster up to ready', value: start, unit: 'ms' },
    { name: 'the same after kill -9', value: startAfterKill, unit: 'ms' },
    { name: 'a page of history, anywhere', value: page, unit: 'ms' },
    { name: 'posting a message', value: post, unit: 'ms' },
    { name: 'posted to engine started', value: median(dispatch), unit: 'ms' },
    { name: 'memory, idle', value: idle, unit: 'MiB' },
    { name: 'memory after building the views', value: afterBuild, unit: 'MiB' },
  ];
}

/** A hub with many stored messages, against one with few. */
export const hub: Part = async (scratch, { samples, messages }) => {
  const small = await startMuster(scratch, 'small');
  await fill(small, SMALL);
  const few = await measure(small, samples);
  await small.stop();

  const large = await startMuster(scratch, 'large');
  const build = await fill(large, messages);
  const many = await measure(large, samples);
  const figures = many.map((figure, index): Figure => {
    return { ...figure, against: { name: `${SMALL} messages`, value: Number(few[index]?.value) } };
  });
  figures.push({ name: 'building the views', value: build / 1000, unit: 's' });
  return figures.map((figure) => ({ ...figure, name: `${messages} messages: ${figure.name}` }));
};
