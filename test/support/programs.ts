import { existsSync } from 'node:fs';
import which from 'which';
import { enginePaths } from './engine-paths.ts';

function required(name: string, file: string | null | undefined): string {
  if (file && existsSync(file)) return file;
  throw new Error(`The tests need ${name}, which is missing. Run them with "npm test", which sets it up.`);
}

export const claudePath = required('the pinned Claude Code', enginePaths.claude);

export const chromiumPath = required(
  'Chromium',
  process.env['MUSTER_TEST_CHROMIUM'] || which.sync('chromium', { nothrow: true }),
);
