import { once } from 'node:events';
import { request, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { openAccount } from '../../../src/engines/claude/account.ts';
import { relayModel } from '../../../src/engines/claude/relay.ts';
import { folder, listen, until } from '../harness.ts';

async function relayTo(api: RequestListener = (_, response) => response.end('answer'), key = 'dummy-key') {
  const seen: IncomingMessage[] = [];
  const apiPort = await listen((incoming, response) => (seen.push(incoming), api(incoming, response)));
  const env = { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: ` http://127.0.0.1:${apiPort}/gateway/ ` };
  const port = await listen(relayModel(openAccount({ home: folder(), env })));
  const ask = async (path: string, options = {}): Promise<IncomingMessage> =>
    (await once(request({ host: '127.0.0.1', port, path, method: 'POST', ...options }).end(), 'response'))[0];
  return { seen, ask, apiPort };
}

it.each(['/v1/messages?beta=true', '/v1/messages/count_tokens'])(
  'swaps in the sign-in for %s',
  async (path) => {
    const { seen, ask, apiPort } = await relayTo();
    const headers = {
      authorization: 'Bearer own',
      'x-api-key': 'own',
      'x-forwarded-host': 'own',
      'anthropic-beta': 'b',
    };
    expect(await text(await ask(path, { headers }))).toBe('answer');
    expect(seen[0].url).toBe(`/gateway${path}`);
    expect(seen[0].headers).toMatchObject({
      'x-api-key': 'dummy-key',
      'anthropic-beta': 'b',
      host: `127.0.0.1:${apiPort}`,
    });
    expect(Object.values(seen[0].headers).join()).not.toContain('own');
  },
);

it('passes on nothing else', async () => {
  const { seen, ask, apiPort } = await relayTo();
  for (const path of [
    '/api/oauth/claude_cli/create_api_key',
    '/v1/messages/batches',
    '/v1/messages/../../api/oauth/profile',
    '/v1/messages/%2e%2e/files',
    '/v1/messages?beta=true&other=1',
    `//127.0.0.1:${apiPort}/v1/messages`,
    `http://127.0.0.1:${apiPort}/v1/messages`,
  ]) {
    expect((await ask(path)).resume().statusCode).toBe(404);
  }
  expect((await ask('/v1/messages', { method: 'GET' })).statusCode).toBe(404);
  expect(seen).toEqual([]);
});

it('streams the answer, and ends it at the API when the session goes', async () => {
  let upstream: ServerResponse;
  const { ask } = await relayTo((_, response) => (upstream = response).write('first'));
  const answer = await ask('/v1/messages');
  expect(String(await once(answer, 'data'))).toBe('first');
  answer.destroy();
  expect(await until(() => upstream.destroyed)).toBe(true);
});

it('answers in the words of the API when there is no sign-in or no API', async () => {
  expect((await (await relayTo(undefined, '')).ask('/v1/messages')).statusCode).toBe(401);
  const answer = await (await relayTo((incoming) => incoming.destroy())).ask('/v1/messages');
  expect(answer.statusCode).toBe(502);
  expect(await text(answer)).toContain('could not reach the model');
});
