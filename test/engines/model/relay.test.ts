import { once } from 'node:events';
import { request, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openAccount } from '../../../src/engines/model/account.ts';
import { type ApiName, upstreamAt } from '../../../src/engines/model/apis.ts';
import { refusalOf } from '../../../src/engines/model/refusal.ts';
import { createRelay } from '../../../src/engines/model/relay.ts';
import { signedOut } from '../../../src/engines/model/sign-in.ts';
import { listen, until } from '../harness.ts';

async function relayTo(
  serve: RequestListener = (_, response) => response.end('answer'),
  key = 'dummy-key',
  api: ApiName = 'anthropic',
) {
  const seen: IncomingMessage[] = [];
  const apiPort = await listen((incoming, response) => (seen.push(incoming), serve(incoming, response)));
  const upstream = { ...upstreamAt({ api, url: `http://127.0.0.1:${apiPort}/gateway/` }), key };
  const read = () => (key ? { upstream, sessionEnv: {} } : Promise.reject(signedOut('No key.')));
  const relay = createRelay(openAccount({ title: 'It', howToSignIn: '', read, renew: async () => {} }));
  const line = relay.open();
  const port = await listen(relay.serve);
  async function ask(
    path: string,
    { body = '', ...options }: Record<string, any> = {},
  ): Promise<IncomingMessage> {
    const sent = request({ host: '127.0.0.1', port, path: line.path + path, method: 'POST', ...options });
    return (await once(sent.on('error', () => {}).end(body), 'response'))[0];
  }
  return { seen, ask, apiPort, end: () => relay.close(line) };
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

it.each([
  [
    'openai',
    '/chat/completions',
    { authorization: 'Bearer dummy-key' },
    ['/files', '/responses/1', '/models'],
  ],
  [
    'google',
    '/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse',
    { 'x-goog-api-key': 'dummy-key' },
    ['/v1beta/files', '/v1beta/models/../files/a:generateContent', '/v1beta/models/a:batchGenerateContent'],
  ],
] as const)(
  'passes on only inference to %s, and only while the session lasts',
  async (api, path, headers, others) => {
    const { seen, ask, end } = await relayTo(undefined, undefined, api);
    for (const other of others) expect((await ask(other)).resume().statusCode).toBe(404);
    expect(await text(await ask(path))).toBe('answer');
    end();
    expect((await ask(path)).resume().statusCode).toBe(404);
    expect(seen).toMatchObject([{ url: `/gateway${path}`, headers }]);
  },
);

it('takes the key out of an error that repeats it', async () => {
  const { ask } = await relayTo(({ headers }, response) =>
    response.writeHead(401).end(`No such key: ${String(headers['x-api-key'])}`),
  );
  expect(await text(await ask('/v1/messages'))).toBe('No such key: [secret]');
});

it('leaves out a picture that was refused from then on, and still tries a new one', async () => {
  const bodies: string[] = [];
  const { ask } = await relayTo(async (incoming, response) => {
    bodies.push(await text(incoming));
    response.writeHead(bodies.at(-1)!.includes('corrupt') ? 400 : 200).end();
  });
  const withPictures = async (...pictures: string[]) => {
    const body = JSON.stringify(pictures.map((data) => ({ type: 'image', source: { data } })));
    return (await ask('/v1/messages', { body })).resume().statusCode;
  };
  expect([await withPictures('corrupt'), await withPictures('corrupt', 'sound')]).toEqual([200, 200]);
  expect(bodies.map((body) => body.match(/corrupt|sound|left out/g))).toEqual([
    ['corrupt'],
    ['left out'],
    ['left out', 'sound'],
  ]);
});

it('refuses more than it can hold', async () => {
  const { ask, seen } = await relayTo();
  expect((await ask('/v1/messages', { body: Buffer.alloc(129 << 20) })).statusCode).toBe(413);
  expect(seen).toEqual([]);
});

const NOW = Date.parse('2027-01-05T20:00:00Z');
const quota = (quotaId: string) => ({ details: [{ violations: [{ quotaId }] }, { retryDelay: '12s' }] });

it.each([
  [429, { 'retry-after': '20' }, {}, { kind: 'usage-limit', resetsAt: NOW + 20_000, isLasting: false }],
  [429, { 'retry-after': '86400' }, {}, { resetsAt: NOW + 86_400_000, isLasting: true }],
  [429, {}, { type: 'insufficient_quota' }, { resetsAt: undefined, isLasting: true }],
  [429, {}, quota('RequestsPerMinute'), { resetsAt: NOW + 12_000, isLasting: false }],
  [429, {}, quota('RequestsPerDay'), { resetsAt: Date.parse('2027-01-06T00:00:00-08:00') }],
  [402, {}, {}, { kind: 'usage-limit' }],
  [400, {}, { message: 'You have reached your specified API usage limits.' }, { kind: 'usage-limit' }],
  [400, {}, { message: 'The prompt is too long.' }, { kind: 'crashed' }],
  [400, {}, { message: 'API key not valid. Please pass a valid API key.' }, { kind: 'signed-out' }],
  [
    404,
    {},
    { message: 'No such model' },
    { kind: 'fatal', message: expect.stringContaining('No such model') },
  ],
  [503, { 'retry-after': '20' }, {}, { kind: 'crashed' }],
])('reads %i with %j and %j', (status, headers, error, meaning) => {
  vi.setSystemTime(NOW);
  onTestFinished(() => void vi.useRealTimers());
  expect(refusalOf(status, headers, JSON.stringify({ error }))).toMatchObject(meaning);
});
