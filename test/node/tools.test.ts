import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, it, onTestFinished, vi } from 'vitest';
import { serveTools } from '../../src/node/tools.ts';
import { listen } from '../engines/harness.ts';

async function tools() {
  const milestone = vi.fn<(text: string) => Promise<void>>();
  const url = new URL(`http://127.0.0.1:${await listen(serveTools('token', { milestone }))}/mcp`);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: 'Bearer token' } } }),
  );
  onTestFinished(() => client.close());
  const post = async (authorization: string, body: string) => {
    const headers = {
      authorization,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    return (await fetch(url, { method: 'POST', headers, body })).status;
  };
  return {
    milestone,
    client,
    post,
    call: (text: unknown) => client.callTool({ name: 'milestone', arguments: { text } }),
  };
}

const callOf = (text: string) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'milestone', arguments: { text } },
  });

it('lists its tools and hands over a trimmed milestone', async () => {
  const { client, call, milestone } = await tools();
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['milestone']);
  expect(await call('  Found it\r\n')).not.toHaveProperty('isError');
  expect(milestone.mock.calls).toEqual([['Found it']]);
});

it('tells the model of an empty milestone, and of one that was not kept', async () => {
  const { call, milestone } = await tools();
  expect(await call(' \n')).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('needs text') }],
  });
  expect(await call(7)).toMatchObject({ isError: true });
  expect(milestone).not.toHaveBeenCalled();
  milestone.mockRejectedValue(new Error('The disk is full.'));
  expect(await call('Done')).toMatchObject({ isError: true });
});

it('refuses a wrong token, a broken body and a huge one', async () => {
  const { post, milestone } = await tools();
  for (const wrong of ['', 'Bearer ', 'Bearer toke', 'token'])
    expect(await post(wrong, callOf('Hi'))).toBe(401);
  expect(await post('Bearer token', '{')).toBe(400);
  expect(await post('Bearer token', callOf('x'.repeat(1 << 20)))).toBe(413);
  expect(milestone).not.toHaveBeenCalled();
  expect(await post('Bearer token', callOf('Hi'))).toBe(200);
});
