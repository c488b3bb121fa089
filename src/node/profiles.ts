import type { Engine } from '../engines/engine.ts';

export interface Profile {
  name: string;
  engine: Engine;
  model?: string;
  effort?: string;
}

/** Named alike on every computer. */
export const CLAUDE_PROFILES = [
  { name: 'claude' },
  { name: 'opus', model: 'opus' },
  { name: 'opus-max', model: 'opus', effort: 'max' },
];
