// What a trim leaves of the answers is tested on the simulation's histories.

import { expect, it } from 'vitest';
import { trimHistory } from '../../src/hub/trim.ts';
import { DAY, HISTORY } from '../../src/protocol/limits.ts';
import { openViews } from '../../src/views/views.ts';
import { readLog, startBus } from '../support/cluster.ts';
import { story } from '../support/story.ts';

it("deletes old steps from a real log, also twice, but no unsent letter and no actor's last record", async ({
  onTestFinished,
}) => {
  const team = story('build/laptop');
  const task = team.started('@build work', 'build/laptop');
  for (let number = 0; number < 30; number++)
    team.agent('build/laptop').report(task, { type: 'milestone', text: `Step ${number}` });
  const { log } = await (await startBus()).connect();
  const views = openViews(':memory:', { identity: 'test', end: 0 });
  const following = new AbortController();
  onTestFinished(() => following.abort());
  void log.follow({
    signal: following.signal,
    cursor: views.position,
    onEntry: (entry) => views.apply([entry]),
  });
  const append = async (key, record) => {
    const position = await log.append(key, record);
    await views.until(() => views.position() >= position, { patience: 30_000 });
    return position;
  };
  const delivered = [];
  for (const record of team.records) delivered.push(await append(`actor.${record.actor}`, record));
  const { at } = team.records.at(-1);
  const late = at + HISTORY.time + 2 * DAY;
  const steps = async () => (await readLog(log)).filter(({ record }) => record.actor === `task.${task}`);

  while (await trimHistory(log, views, late));
  expect(await steps()).toHaveLength(32);
  await append('relay', { type: 'receipt', delivered });
  expect(await trimHistory(log, views, at + HISTORY.time - 1)).toBe(false);
  expect(await Promise.all([0, 1].map(() => trimHistory(log, views, late)))).toEqual([true, true]);
  expect((await steps()).map(({ record }) => record)).toEqual([
    team.records.find(({ actor }) => actor === `task.${task}`),
    team.records.at(-1),
  ]);
  expect((await readLog(log)).filter(({ record }) => record.type === 'receipt').length).toBeLessThanOrEqual(
    1,
  );
});
