import { expect, it } from 'vitest';
import { createCoordinator } from '../../src/hub/coordinator.ts';
import { story } from '../support/story.ts';

it('deletes a bundle that lands after its task has ended, and none that is still of use', async () => {
  const team = story('build/laptop');
  team.project('core');
  const [done, running] = [1, 2].map(() => team.started('@build [core] work', 'build/laptop'));
  team.agent('build/laptop').finish(done);

  const unknown = 't99999999999999';
  const kept = [`shelf.${done}-1`, `shelf.${running}-0`, `shelf.${unknown}-0`];
  const shelves = new Set([`shelf.${done}-0`, ...kept]);
  const purge = async (shelf) => void shelves.delete(shelf);
  await createCoordinator({ views: team.views, shelves: async () => [...shelves], purge }).tidy();
  expect([...shelves]).toEqual(kept);
});
