import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Installation } from '../support/processes.ts';

/** Runs a command that must succeed, and gives its standard output. */
export async function printed(who: Installation, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await who.exec(args);
  expect(code, stderr).toBe(0);
  return stdout;
}

/** What a command that failed with this code and message has left behind. */
export const failure = (code: 1 | 2, message: string) => ({ code, stderr: expect.stringContaining(message) });

export const settingsOf = ({ home }: Installation) =>
  JSON.parse(readFileSync(path.join(home, 'node/settings.json'), 'utf8'));
