import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

export const newMetricsToken = (): string => randomBytes(32).toString('base64url');

/** What a scraper shows. It reads metrics and nothing else, and is made on first use. */
export async function metricsTokenIn(file: string): Promise<string> {
  if (!existsSync(file)) await writeFileAtomic(file, `${newMetricsToken()}\n`, { mode: 0o600, fsync: false });
  return readFileSync(file, 'utf8').trim();
}
