import { expect, it } from 'vitest';
import { startBus } from '../support/cluster.ts';

async function all(stored) {
  const positions = [];
  for await (const { position } of stored) positions.push(position);
  return positions;
}

it('reads whole streams: empty, longer than a batch, and with gaps up to their end', async () => {
  const { log, chunks } = await (await startBus()).connect();
  expect([await all(log.dump()), await all(chunks.dump())]).toEqual([[], []]);

  const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
  await Promise.all(numbers(1100).map(() => log.append('relay', { type: 'receipt', delivered: [] })));
  const gaps = [1, 500, 1100];
  for (const position of gaps) await log.remove(position);
  expect(await all(log.dump())).toEqual(numbers(1100).filter((each) => !gaps.includes(each)));

  for (const number of numbers(70))
    await chunks.put(number > 66 ? 'task.gone' : 'task.kept', Buffer.from(String(number)));
  await chunks.purge('task.gone');
  expect(await all(chunks.dump())).toEqual(numbers(66));
});
