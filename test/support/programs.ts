import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import which from 'which';

function required(name: string, file: string | null | undefined): string {
  if (file && existsSync(file)) return file;
  throw new Error(`The tests need ${name}, which is missing. Run them with "npm test", which sets it up.`);
}

const pinned = (name: string, file: string) =>
  required(`the pinned ${name}`, fileURLToPath(new URL(`../tools/node_modules/${file}`, import.meta.url)));

const platform = `${process.platform}-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;

/** The pinned CLIs by their commands, never those that were already on this computer. */
export const enginePaths = {
  claude: pinned('Claude Code', '@anthropic-ai/claude-code/bin/claude.exe'),
  codex: pinned('Codex', '@openai/codex/bin/codex.js'),
  gemini: pinned('Gemini CLI', '@google/gemini-cli/bundle/gemini.js'),
  opencode: pinned('OpenCode', `opencode-${platform}/bin/opencode`),
};
export const claudePath = enginePaths.claude;

export const chromiumPath = required(
  'Chromium',
  process.env['MUSTER_TEST_CHROMIUM'] || which.sync('chromium', { nothrow: true }),
);
