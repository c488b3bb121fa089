import { connectAsHub } from '../src/bus/hub-side.ts';
import type { Bus } from './bus.ts';
import type { Stage } from './stage.ts';

const HOPS = 4;
const RECORD = 'x'.repeat(1000);

/**
 * Gives the least that a task can be on this bus and disk: four requests in a row to another process, each
 * answered after a synced write. Muster's code only sets up the servers and the connections.
 */
export async function openFloor(stage: Stage, bus: Bus): Promise<() => Promise<void>> {
  const asker = await connectAsHub(bus.urls, bus.keys);
  stage.defer(() => asker.close());
  await stage.startHelper('floor-writer', bus);
  return async () => {
    for (let hop = 0; hop < HOPS; hop++) await asker.request('hop', RECORD, { timeout: 10_000 });
  };
}
