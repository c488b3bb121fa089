import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { clientFor, postOnce, readPages } from '../../src/cli/hub.ts';

const answers = {
  posted: (response) => response.end('{"message":"m1"}'),
  busy: (response) => response.writeHead(503).end('{"error":"The bus is away."}'),
  refused: (response) => response.writeHead(403).end('{"error":"Not a member."}'),
  dropped: (response) => response.destroy(),
  cutShort: (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('{', () => response.destroy()),
};

/** A hub that gives these answers in turn, and then the last one for ever. */
async function hubThat(...script: (keyof typeof answers)[]) {
  const keys: string[] = [];
  const server = createServer((request, response) => {
    void json(request).then(({ key }) => {
      keys.push(key);
      return answers[script[keys.length - 1] ?? script.at(-1)](response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const hub = clientFor(`http://127.0.0.1:${server.address().port}`);
  const send = vi.fn((key) => hub.call('post', { channel: 'general', text: 'hello', key }));
  return { server, keys, send, post: () => postOnce(send) };
}

describe('a post', () => {
  it('is sent again under one key until the hub gives a verdict', async () => {
    const { keys, post } = await hubThat('dropped', 'busy', 'cutShort', 'posted');
    expect(await post()).toEqual({ message: 'm1' });
    expect(keys).toEqual(Array(4).fill(keys[0]));
    await post();
    expect(keys[4]).not.toBe(keys[0]);
  });

  it('is not sent again after a refusal', async () => {
    const { keys, post } = await hubThat('refused');
    await expect(post()).rejects.toThrow('Not a member.');
    expect(keys).toHaveLength(1);
  });

  it('fails at once when no hub listens', async () => {
    const { server, send, post } = await hubThat('posted');
    await once(server.close(), 'close');
    await expect(post()).rejects.toThrow(/does not answer\. Is `muster up` running\?$/);
    expect(send).toHaveBeenCalledOnce();
  });

  it('goes on while a hub that it reached is down, and in the end says that it may have been posted', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { server, send, post } = await hubThat('dropped');
    server.once('request', () => server.close());
    const failing = post().catch((error) => error.message);
    await vi.waitUntil(() => send.mock.calls.length >= 3, { timeout: 60_000, interval: 300 });
    vi.advanceTimersByTime(10_000);
    expect(await failing).toContain('may have been posted');
  });
});

describe('paging', () => {
  const all = Array.from({ length: 1200 }, (_, index) => index);
  const read = async (size, last = -1) => {
    expect(size).toBeLessThanOrEqual(500);
    return { items: all.slice(last + 1, last + 1 + size), more: last + 1 + size < all.length };
  };

  it.each([1, 500, 501, Infinity])('reads up to %d items', async (limit) => {
    expect(await readPages(limit, read)).toEqual(all.slice(0, limit));
  });
});
