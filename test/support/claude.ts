import { symlinkSync } from 'node:fs';
import path from 'node:path';
import type { Installation } from './processes.ts';
import { claudePath } from './programs.ts';
import { writeFiles } from './repository.ts';

export const ACCESS_TOKEN = 'sk-ant-oat01-dummy-token-that-only-tests-know';

/** Installs the pinned Claude Code on a computer, signed in with a dummy subscription at a mock model. */
export function installClaude(computer: Installation, modelUrl: string): string {
  symlinkSync(claudePath, path.join(computer.bin, 'claude'));
  const claudeAiOauth = {
    accessToken: ACCESS_TOKEN,
    refreshToken: 'sk-ant-ort01-dummy-refresh-token',
    expiresAt: Date.now() + 86_400_000,
    scopes: ['user:inference', 'user:profile'],
    subscriptionType: 'max',
  };
  Object.assign(computer.env, { ANTHROPIC_BASE_URL: modelUrl });
  const config = writeFiles(path.join(computer.userHome, '.claude'), {
    '.credentials.json': JSON.stringify({ claudeAiOauth }),
  });
  return path.join(config, '.credentials.json');
}
