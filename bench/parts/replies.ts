import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Task } from '../../src/protocol/resources.ts';
import { builtFile } from '../../src/system/installation.ts';
import { type Installation, until } from '../../test/support/processes.ts';
import { startBus } from '../bus.ts';
import { inLanes, now, numbers, type Part, ranks, sample, timed } from '../figures.ts';
import { openFloor } from '../floor.ts';
import { startMuster } from '../muster.ts';

const PER_TASK = 25;
const PAUSE = 8;
const channel = 'general';

/** The engine never asks a model, so its key and address are dummies. */
function prepare({ bin, env }: Installation): void {
  symlinkSync(builtFile('../bench/listening-engine.js'), path.join(bin, 'claude'));
  symlinkSync(process.execPath, path.join(bin, 'node'));
  Object.assign(env, { ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' });
}

/** From a reply being posted to a running engine reading it. Replies and the floor take turns. */
export const replies: Part = async (stage, sizes) => {
  const floorTask = await openFloor(stage, await startBus(stage, 1));
  const { api } = await startMuster(stage, 'owner', { prepare });

  async function steerOneTask() {
    const task = String((await api.call('post', { channel, text: '@agent listen' })).task);
    const reaches = (goal: (task: Task) => unknown) =>
      until('the task', () => api.call('task', { task }).then((found) => (goal(found) ? found : null)));
    const { cards } = await reaches(({ cards: [card] }) => card?.profile);
    await sleep(150);
    const turns = await inLanes(numbers(PER_TASK), 1, async (number) => {
      const floor = await sleep(PAUSE).then(() => timed(floorTask));
      const postedAt = await sleep(PAUSE).then(now);
      await api.call('post', {
        channel,
        text: `Reply ${number + 1} of ${PER_TASK}.`,
        replyTo: cards[0]?.message,
      });
      return { floor, postedAt };
    });
    const arrivals = JSON.parse(String((await reaches(({ state }) => state === 'done')).result)) as number[];
    return turns.map(({ floor, postedAt }, index) => ({ floor, reply: Number(arrivals[index]) - postedAt }));
  }

  const all = (await sample(Math.ceil(sizes.replies / PER_TASK), steerOneTask)).flat();
  return ranks(
    `reply posted to engine has it, of ${all.length}`,
    all.map(({ reply }) => reply),
    { name: 'floor', times: all.map(({ floor }) => floor) },
  );
};
