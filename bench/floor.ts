import { mkdtempSync } from 'node:fs';
import path from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { createBusKeys } from '../src/bus/credentials.ts';
import { connectAsHub } from '../src/bus/hub-side.ts';
import { startServer } from '../src/bus/server.ts';

const HOPS = 4;
const RECORD = 'x'.repeat(1000);

/**
 * Measures the least that a task can cost on this bus and disk: four requests in a row, each answered
 * after a synced write. The server is set up as Muster's is, and no other code of Muster's takes part.
 */
export async function onFloor<Result>(
  parent: string,
  measure: (task: () => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const [program, keys] = [String(process.env.MUSTER_NATS_SERVER), await createBusKeys()];
  const dir = mkdtempSync(path.join(parent, 'floor-'));
  const server = await startServer({ program, keys, dir, name: 'floor', port: -1 });
  const [asker, writer] = await Promise.all([
    connectAsHub([server.url], keys),
    connectAsHub([server.url], keys),
  ]);
  try {
    const manager = await jetstreamManager(writer);
    await manager.streams.add({ name: 'FLOOR', subjects: ['write'] });
    const stream = manager.jetstream();
    writer.subscribe('hop', {
      callback: (_, message) => void stream.publish('write', message.data).then(() => message.respond()),
    });
    await writer.flush();
    return await measure(async () => {
      for (let hop = 0; hop < HOPS; hop++) await asker.request('hop', RECORD, { timeout: 10_000 });
    });
  } finally {
    await Promise.all([asker.close(), writer.close()]);
    await server.stop();
  }
}
