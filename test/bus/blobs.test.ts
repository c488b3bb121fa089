import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { fetchBytes, fetchProse, stowBytes, stowProse } from '../../src/bus/blobs.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { startBus } from '../support/cluster.ts';

it('gives another hub the same bytes and text, but only under their owner', async () => {
  const bus = await startBus();
  const [{ chunks: writer }, { chunks: reader }] = [await bus.connect(), await bus.connect()];
  const bytes = randomBytes(2 * LIMITS.chunkBytes + 1);
  const blob = await stowBytes(writer, 'task.one', bytes);
  expect(blob.chunks).toHaveLength(3);
  expect(await stowBytes(writer, 'task.one', bytes)).toEqual(blob);
  expect((await fetchBytes(reader, blob)).equals(bytes)).toBe(true);
  await expect(fetchBytes(reader, { ...blob, owner: 'task.other' })).rejects.toThrow('no longer has it');

  // A chunk ends inside one of these characters.
  const text = '修'.repeat(LIMITS.chunkBytes / 2);
  expect((await fetchProse(reader, await stowProse(writer, 'task.one', text))) === text).toBe(true);
  expect(await stowProse(writer, 'task.one', 'short')).toBe('short');
});

it('lists the shelves that have anything on them', async () => {
  const { chunks } = await (await startBus()).connect();
  expect(await chunks.shelves()).toEqual([]);
  for (const owner of ['shelf.one-0.a', 'shelf.one-0.b', 'shelf.one-1.a', 'task.one'])
    await chunks.put(owner, Buffer.from(owner));
  expect((await chunks.shelves()).sort()).toEqual(['shelf.one-0', 'shelf.one-1']);
  await chunks.purge('shelf.one-0');
  expect(await chunks.shelves()).toEqual(['shelf.one-1']);
});

it('dumps more than one batch', async () => {
  const { chunks } = await (await startBus()).connect();
  const stored = Array.from({ length: 120 }, (_, index) => String(index));
  await Promise.all(stored.map((text) => chunks.put('task.one', Buffer.from(text))));
  const dumped = [];
  for await (const { data } of chunks.dump()) dumped.push(Buffer.from(data).toString());
  expect(dumped.toSorted()).toEqual(stored.toSorted());
});
