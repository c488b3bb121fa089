import { claude } from './claude/claude.ts';
import type { Cli } from './cli.ts';
import { codex } from './codex/codex.ts';
import { gemini } from './gemini/gemini.ts';
import { opencode } from './opencode/opencode.ts';

/** The engines that Muster knows by name. */
export const CLIS: readonly Cli[] = [claude, codex, gemini, opencode];

export const cliNamed = (name: string): Cli | undefined => CLIS.find((cli) => cli.name === name);
