import { expect, it, vi } from 'vitest';
import { createPool } from '../../src/sandbox/pool.ts';

it.each([true, false])(
  'hands out a network again only if its connections are gone: %s',
  async (isDrained) => {
    const destroy = vi.fn<() => void>();
    const pool = createPool(async () => ({
      entrance: [],
      route() {},
      standBy() {},
      drained: async () => isDrained,
      destroy,
    }));
    const first = await pool.take();
    await pool.giveBack(first);
    expect((await pool.take()) === first).toBe(isDrained);
    expect(destroy).toHaveBeenCalledTimes(isDrained ? 0 : 1);
    await pool.close();
  },
);
