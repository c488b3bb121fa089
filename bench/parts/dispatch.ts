import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRepository } from '../../test/support/repository.ts';
import { startBus } from '../bus.ts';
import { type Part, ranks, sample, timed } from '../figures.ts';
import { openFloor } from '../floor.ts';
import { startMuster, withTasks } from '../muster.ts';

/** Lets the last task's clearing up finish, as it would between two people's messages. */
const PAUSE = 200;

const PROJECT_FILES = Object.fromEntries(
  Array.from({ length: 100 }, (_, index) => [
    `src/file-${index}.js`,
    `export const value = ${index};\n`.repeat(50),
  ]),
);

/** From a message being posted to its engine's process starting in the sandbox, one task at a time. */
export const dispatch: Part = async (scratch, { samples }) => {
  const paced = (measure: () => Promise<number>) => sample(samples, () => sleep(PAUSE).then(measure));
  const floorTask = await openFloor(scratch, await startBus(scratch, 1));
  const floor = { name: 'floor', times: await paced(() => timed(floorTask)) };

  const muster = await startMuster(scratch, 'owner');
  const repository = createRepository(path.join(muster.owner.userHome, 'project'), PROJECT_FILES);
  await muster.owner.json('node', 'grant', repository);
  await muster.api.call('addProject', { channel: 'general', tag: 'core', dirs: [repository] });

  const measure = async (kind: string, text: string) =>
    ranks(
      `posted to engine started, ${kind}`,
      await withTasks(muster, (run) => paced(async () => (await run(text)).dispatch)),
      floor,
    );
  const [p50, p99] = await measure('no project', '@agent go');
  return [
    { ...p50, peer: 'dispatchP50' },
    { ...p99, peer: 'dispatchP99' },
    ...(await measure('git project', '@agent [core] go')),
  ];
};
