import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import which from 'which';

function required(name: string, file: string | null | undefined): string {
  if (file && existsSync(file)) return file;
  throw new Error(`The tests need ${name}, which is missing. Run them with "npm test", which sets it up.`);
}

/** The pinned Claude Code, never one that was already on this computer. */
export const claudePath = required(
  'the pinned Claude Code',
  fileURLToPath(new URL('../tools/node_modules/@anthropic-ai/claude-code/bin/claude.exe', import.meta.url)),
);

export const chromiumPath = required(
  'Chromium',
  process.env['MUSTER_TEST_CHROMIUM'] || which.sync('chromium', { nothrow: true }),
);
