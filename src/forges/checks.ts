import type { Checks } from '../protocol/pull.ts';
import { beginning, LOG_BYTES, logTail } from './text.ts';

export interface Check {
  name: string;
  state: Exclude<Checks, 'none'>;
  /** What it says of itself, and its link. */
  description: string[];
  /** Null where the forge keeps no log of it. */
  log: (() => Promise<string>) | null;
}

/** The state of a commit status. One that is unknown never passes. */
export function stateOf(word: string): Check['state'] {
  if (['success', 'skipped', 'warning'].includes(word)) return 'passed';
  return ['failure', 'error'].includes(word) ? 'failed' : 'pending';
}

export function fold(checks: readonly Check[], required: readonly RegExp[]): Checks {
  if (checks.some(({ state }) => state === 'failed')) return 'failed';
  const missing = required.some((pattern) => !checks.some(({ name }) => pattern.test(name)));
  if (missing || checks.some(({ state }) => state === 'pending')) return 'pending';
  return checks.length > 0 ? 'passed' : 'none';
}

/** Never rejects. */
export async function logOf(check: Check): Promise<string> {
  const described = (...notes: string[]) =>
    beginning(
      [...notes, ...check.description].filter(Boolean).join('\n') || 'It gave no details.',
      LOG_BYTES,
    );
  try {
    return logTail((await check.log?.()) ?? '') || described();
  } catch (error) {
    return described(`Its log could not be read. ${(error as Error).message}`);
  }
}
