// The files of an owner who is signed in to each CLI with a dummy subscription, at a mock model.

import type { Files } from './repository.ts';

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
/** Codex reads its tokens as JWTs, and checks no signature. */
export const jwt = (name: string, expiresAt: number) =>
  `${encode({ alg: 'none' })}.${encode({ exp: Math.floor(expiresAt / 1000), email: 'owner@example.com' })}.${name}`;

export interface Subscription {
  /** What requests must carry. */
  token: string;
  env: Record<string, string>;
  files: Files;
}

const json = (files: object): Files =>
  Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)]));

export const SUBSCRIPTIONS = {
  claude(url: string, expiresAt = Date.now() + 1e8): Subscription {
    const token = 'dummy-access-of-claude';
    const scopes = ['user:inference', 'user:profile'];
    const claudeAiOauth = { accessToken: token, refreshToken: 'dummy-refresh', expiresAt, scopes };
    const files = json({ '.claude/.credentials.json': { claudeAiOauth } });
    return { token, env: { ANTHROPIC_BASE_URL: url }, files };
  },
  codex(url: string, expiresAt = Date.now() + 1e8): Subscription {
    const token = jwt('dummy-access-of-codex', expiresAt);
    const tokens = {
      id_token: jwt('dummy-id', expiresAt),
      access_token: token,
      refresh_token: 'dummy-refresh',
      account_id: 'dummy-account',
    };
    const auth = { auth_mode: 'chatgpt', OPENAI_API_KEY: null, tokens, last_refresh: new Date() };
    const config = `openai_base_url = "${url}"\nchatgpt_base_url = "${url}"\n`;
    return { token, env: {}, files: { ...json({ '.codex/auth.json': auth }), '.codex/config.toml': config } };
  },
  gemini(url: string, expiresAt = Date.now() + 1e8): Subscription {
    const token = 'dummy-access-of-gemini';
    const files = json({
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'oauth-personal' } },
        model: { name: 'gemini-2.5-pro' },
        privacy: { usageStatisticsEnabled: false },
      },
      '.gemini/oauth_creds.json': {
        access_token: token,
        refresh_token: 'dummy-refresh',
        expiry_date: expiresAt,
      },
    });
    return { token, env: { CODE_ASSIST_ENDPOINT: url }, files };
  },
  opencode(url: string, expiresAt = Date.now() + 1e8): Subscription {
    const token = 'dummy-access-of-opencode';
    const openai = { type: 'oauth', access: token, refresh: 'dummy-refresh', expires: expiresAt };
    const files = json({
      '.local/share/opencode/auth.json': { openai, other: { type: 'api', key: 'dummy-other-key' } },
      '.config/opencode/opencode.json': {
        model: 'openai/gpt-5.5',
        provider: { openai: { options: { baseURL: url } } },
      },
    });
    return { token, env: {}, files };
  },
};
