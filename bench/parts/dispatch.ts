import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRepository } from '../../test/support/repository.ts';
import { type Figure, type Part, percentile, sample, timed } from '../figures.ts';
import { onFloor } from '../floor.ts';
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
  const floor = await onFloor(scratch.dir, (task) => paced(() => timed(task)));

  const muster = await startMuster(scratch, 'owner');
  const repository = createRepository(path.join(muster.owner.userHome, 'project'), PROJECT_FILES);
  await muster.owner.json('node', 'grant', repository);
  await muster.api.call('addProject', { channel: 'general', tag: 'core', dirs: [repository] });

  const figures: Figure[] = [];
  for (const [kind, text] of [
    ['no project', '@agent go'],
    ['git project', '@agent [core] go'],
  ] as const) {
    const times = await withTasks(muster, (run) => paced(async () => (await run(text)).dispatch));
    for (const rank of [50, 99]) {
      figures.push({
        name: `posted to engine started, ${kind}, p${rank}`,
        value: percentile(times, rank),
        unit: 'ms',
        against: { name: 'floor', value: percentile(floor, rank) },
      });
    }
  }
  return figures;
};
