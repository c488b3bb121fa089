// Sign-ins other than the subscriptions of the contract: keys, other servers, and those that cannot be hidden.

import { describe, expect, it, onTestFinished } from 'vitest';
import { cliNamed } from '../../src/engines/catalogue.ts';
import { cliEngine } from '../../src/engines/cli.ts';
import { notStarted } from '../../src/sandbox/launch.ts';
import { startMockModel, TOKENS } from '../support/mock-model.ts';
import { failed, folder, idle, ownerOf, useSandbox } from './harness.ts';

const sandbox = useSandbox();
const KEY = 'dummy-key-of-the-owner';
const json = JSON.stringify;
const AUTH = '.local/share/opencode/auth.json';

it.each([
  ['claude', 'anthropic', 'a-local-model', '/v1/messages?beta=true', { 'x-api-key': KEY }, /"effort":"low"/],
  ['codex', 'openai', 'a-local-model', '/v1/responses', { authorization: `Bearer ${KEY}` }, /"effort":"low"/],
  [
    'gemini',
    'google',
    'gemini-3-flash-preview',
    '/v1beta/models/gemini-3-flash-preview:streamGenerateContent?alt=sse',
    { 'x-goog-api-key': KEY },
    /"thinkingLevel":"LOW"/,
  ],
  ['opencode', 'anthropic', 'claude-sonnet-5-5', '/v1/messages', { 'x-api-key': KEY }, /"effort":"low"/],
  ['opencode', 'openai', 'qwen/a-local:7b', '/v1/chat/completions', null, /"reasoning_effort":"low"/],
] as const)('%s uses the %s model %s through the node', async (name, api, model, url, headers, effort) => {
  const server = await startMockModel('Hello.', { status: 404, message: 'No such model' });
  onTestFinished(() => server.close());
  server.script(...Array(10).fill({ status: 404, message: 'No such model' }));
  const key = headers ? { name: 'KEY', read: async () => KEY } : undefined;
  const engine = cliEngine(cliNamed(name)!, ownerOf(name), {
    model,
    key,
    endpoint: { api, url: server.url },
  });
  const session = await sandbox.start(engine, { model, effort: 'low' });

  expect(await session.ask('Hi')).toEqual(idle('Hello.'));
  expect(server.requests).toMatchObject([
    { url, headers: headers ?? {}, text: expect.stringMatching(effort) },
  ]);
  expect(json(server.requests[0].headers)).not.toContain('added-by');
  expect(session.spent('inputTokens')).toBe(TOKENS.input);
  expect(session.spent('costUsd') > 0).toBe(model.startsWith('claude'));
  expect(await session.ask('Again')).toMatchObject(failed('fatal'));
  expect(session.refused).toEqual([]);
});

it("uses OpenCode's Copilot subscription", async () => {
  const server = await startMockModel('Hello.');
  onTestFinished(() => server.close());
  const owner = ownerOf(
    'opencode',
    {},
    {
      [AUTH]: json({ 'github-copilot': { type: 'oauth', access: KEY, refresh: KEY, expires: 0 } }),
      '.config/opencode/opencode.json': json({
        provider: { 'github-copilot': { options: { baseURL: server.url } } },
      }),
    },
  );
  const session = await sandbox.start(cliEngine(cliNamed('opencode')!, owner));
  expect(await session.ask('Hi')).toEqual(idle('Hello.'));
  expect(server.requests[0].headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'x-initiator': 'user' });
});

describe("the owner's own files", () => {
  const read = (name: string, files = {}, env = {}) =>
    cliNamed(name)!.readSignIn({ home: folder(files), env }, {});

  it.each([
    [
      'codex',
      {
        '.codex/auth.json': json({ OPENAI_API_KEY: KEY }),
        '.codex/config.toml': `model = 'mine' # a remark\r\n[profiles.other]\r\nmodel = "other"\r\n`,
      },
      { model: 'mine', address: 'https://api.openai.com/v1' },
    ],
    [
      'gemini',
      { '.gemini/.env': `export GEMINI_API_KEY="${KEY}"\n`, '.gemini/settings.json': '{ // none\n}' },
      { address: 'https://generativelanguage.googleapis.com/' },
    ],
    [
      'opencode',
      {
        [AUTH]: json({ openrouter: { type: 'api', key: 'other' }, opencode: { type: 'api', key: KEY } }),
        '.local/state/opencode/model.json': json({
          recent: ['gone', 'opencode'].map((providerID) => ({ providerID, modelID: 'last' })),
        }),
      },
      {
        model: 'opencode/last',
        address: 'https://opencode.ai/inference/openai/v1',
        elsewhere: 'https://opencode.ai/inference/anthropic/v1',
      },
    ],
    [
      'opencode',
      {
        '.config/opencode/key': `${KEY}\n`,
        '.config/opencode/opencode.jsonc': `{ /* mine */ "provider": { "lab": {
          "options": { "baseURL": "http://lab.example/v1", "apiKey": "{file:key}", } } } }`,
      },
      { provider: 'lab', address: 'http://lab.example/v1' },
    ],
  ])('give %s a key that the session does not get', (name, files, expected) => {
    const { upstream, ...inside } = read(name, files);
    const addresses = { address: upstream!.baseUrl.href, elsewhere: upstream!.elsewhere?.anthropic.href };
    expect({ ...inside, ...addresses }).toMatchObject(expected);
    expect(upstream!.key).toBe(KEY);
    expect(json(inside)).not.toContain(KEY);
    expect(cliNamed(name)!.readSecrets({ home: folder(files), env: {} })).toContain(KEY);
  });

  it.each([
    ['opencode-go', 'OPENCODE_API_KEY'],
    ['zai-coding-plan', 'ZHIPU_API_KEY'],
  ])("may leave the key of OpenCode's %s to %s", (provider, variable) => {
    const files = { '.config/opencode/opencode.json': json({ model: `${provider}/any` }) };
    expect(read('opencode', files, { [variable]: KEY }).upstream!.key).toBe(KEY);
  });

  it.each([
    ['codex', { '.codex/config.toml': 'model_provider = "lab"' }, /provider lab.*muster node profile add/],
    ['codex', { '.codex/config.toml': 'cli_auth_credentials_store = "keyring"' }, /= "file"/],
    [
      'opencode',
      { '.config/opencode/opencode.json': '{"model":"opencode/free"}' },
      /not signed in to opencode/,
    ],
    [
      'opencode',
      {
        [AUTH]: json({ openai: { type: 'api', key: KEY } }),
        '.config/opencode/opencode.json': '{"disabled_providers":["openai"]}',
      },
      /not signed in\./,
    ],
    ['opencode', { [AUTH]: 'secret text' }, /^\S+auth\.json cannot be read[^"]+$/],
  ])('leave %s with a next step for %j', (name, files, step) => {
    expect(() => read(name, files)).toThrow(step);
  });
});

it.each([
  ['claude', { CLAUDE_CODE_USE_BEDROCK: '1', AWS_SECRET_ACCESS_KEY: KEY }, {}],
  ['gemini', { GOOGLE_GENAI_USE_VERTEXAI: 'true', GOOGLE_API_KEY: KEY }, {}],
  [
    'opencode',
    {},
    { [AUTH]: json({ xai: { type: 'oauth', access: KEY, refresh: 'never-given', expires: 9e12 } }) },
  ],
] as const)(
  'gives %s a sign-in that cannot be hidden only once its owner accepts that',
  async (name, env, files) => {
    const owner = ownerOf(name, { ...env, OTHER_TOKEN: 'never-given' }, files);
    function commandsOf(isExposed: boolean) {
      const commands: object[] = [];
      const spawn = (command) => (commands.push(command), notStarted(''));
      const setup = { spawn, stateDir: folder(), cwd: '/', guide: '', tools: { names: [] }, onEvent() {} };
      void cliEngine(cliNamed(name)!, owner, { isExposed })
        .start(setup as never)
        .close();
      return json(commands);
    }
    expect(await sandbox.detect(cliEngine(cliNamed(name)!, owner))).toEqual({
      state: 'not-signed-in',
      detail: expect.stringMatching(`cannot be hidden.*muster node engine expose ${name}`),
    });
    expect(commandsOf(false)).toBe('[]');
    expect(commandsOf(true)).toContain(KEY);
    expect(commandsOf(true)).not.toContain('never-given');
    expect(cliNamed(name)!.readSecrets(owner)).toContain(KEY);
  },
);
