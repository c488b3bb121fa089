import { builtFile } from '../../src/system/installation.ts';

const pinned = (file: string) => builtFile(`../test/tools/node_modules/${file}`);
const platform = `${process.platform}-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;

/** The pinned CLIs by their commands, never those that were already on this computer. */
export const enginePaths = {
  claude: pinned('@anthropic-ai/claude-code/bin/claude.exe'),
  codex: pinned('@openai/codex/bin/codex.js'),
  gemini: pinned('@google/gemini-cli/bundle/gemini.js'),
  opencode: pinned(`opencode-${platform}/bin/opencode`),
};
