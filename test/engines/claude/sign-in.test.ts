import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { readSecrets, readSignIn } from '../../../src/engines/claude/sign-in.ts';
import { startMockModel } from '../../support/mock-model.ts';
import { claudePath } from '../../support/programs.ts';
import { folder } from '../harness.ts';

const subscription = JSON.stringify({
  claudeAiOauth: {
    accessToken: 'access',
    refreshToken: 'refresh',
    expiresAt: Date.now() + 1e8,
    scopes: ['user:inference'],
  },
});
const CONSOLE = { '.claude.json': '{"primaryApiKey":"console"}' };
const FILES = { ...CONSOLE, '.claude/.credentials.json': subscription };
const OAUTH = { CLAUDE_CODE_OAUTH_TOKEN: 'oauth' };
const KEY = { ...OAUTH, ANTHROPIC_API_KEY: 'key' };
const settings = (value: object) => ({ '.claude/settings.json': JSON.stringify(value) });

it.each([
  ['a bearer token', { ...KEY, ANTHROPIC_AUTH_TOKEN: 'token' }, FILES],
  ['an API key', KEY, FILES],
  ['a key in the settings', KEY, settings({ env: { ANTHROPIC_API_KEY: 'from-settings' } })],
  ['an OAuth token', { ...OAUTH, ANTHROPIC_API_KEY: '' }, FILES],
  ['a subscription', {}, FILES],
  ['a Console key', { ANTHROPIC_CUSTOM_HEADERS: 'X-Team: core' }, CONSOLE],
  [
    'another config folder',
    { CLAUDE_CONFIG_DIR: 'other' },
    { ...FILES, 'other/.claude.json': '{"primaryApiKey":"other"}' },
  ],
])("sends what the owner's own CLI sends, with %s", async (_, given: Record<string, string>, files) => {
  const model = await startMockModel('Hello.');
  onTestFinished(() => model.close());
  const home = folder(files);
  const env = {
    ...given,
    ...(given.CLAUDE_CONFIG_DIR && { CLAUDE_CONFIG_DIR: `${home}/other` }),
    HOME: home,
    ANTHROPIC_BASE_URL: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const signIn = readSignIn({ home, env });
  await execa(claudePath, ['--print', 'Hi'], { cwd: home, env, extendEnv: false, stdin: 'ignore' });

  const { authorization, 'x-api-key': key, 'x-team': team } = model.requests[0].headers;
  expect(signIn.upstream.headers).toEqual({ authorization, 'x-api-key': key, 'x-team': team });
  expect(Object.values(signIn.sessionEnv)).toEqual(['added-by-the-muster-node']);
});

it.each([
  [{}, { ...FILES, ...settings({ apiKeyHelper: 'print-key' }) }, /apiKeyHelper/],
  [{ ...KEY, ANTHROPIC_BASE_URL: 'localhost:8080' }, {}, /ANTHROPIC_BASE_URL must be/],
  [{}, { '.claude/.credentials.json': 'secret text' }, /^\S+\.credentials\.json cannot be read[^"]+$/],
])('does not fall back to another sign-in with %j and %j', (env, files, cause) => {
  expect(() => readSignIn({ home: folder(files), env })).toThrow(cause);
});

it("keeps the owner's choice of models, and nothing else of the environment", () => {
  const env = {
    ...KEY,
    ANTHROPIC_DEFAULT_OPUS_MODEL: 'large',
    CLAUDE_CODE_USE_BEDROCK: '0',
    GH_TOKEN: 'other',
  };
  expect(readSignIn({ home: folder(settings({ model: 'opus' })), env }).sessionEnv).toEqual({
    ANTHROPIC_API_KEY: 'added-by-the-muster-node',
    ANTHROPIC_DEFAULT_OPUS_MODEL: 'large',
    ANTHROPIC_MODEL: 'opus',
  });
});

it('names every secret for masking, also beside a broken file', () => {
  expect(readSecrets({ home: folder(FILES), env: KEY })).toEqual([
    'key',
    'oauth',
    'access',
    'refresh',
    'console',
  ]);
  expect(readSecrets({ home: folder({ '.claude.json': '{' }), env: KEY })).toEqual(['key', 'oauth']);
});
