import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { Home } from '../system/home.ts';

const MOST_BYTES = 2 * 1024 * 1024;

export interface ActivityEntry {
  at: string;
  task: string | null;
  text: string;
}

/** Records what this agent did, and why work came or did not. One older file is kept. */
export function logActivity(home: Home, entry: ActivityEntry): void {
  const file = home.node.activity;
  appendFileSync(file, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
  if (statSync(file).size > MOST_BYTES) renameSync(file, `${file}.1`);
}

/** Oldest first. A line that a power cut tore is passed over. */
export const readActivity = (home: Home): ActivityEntry[] =>
  [`${home.node.activity}.1`, home.node.activity]
    .filter((file) => existsSync(file))
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .flatMap((line) => {
      try {
        return [JSON.parse(line) as ActivityEntry];
      } catch {
        return [];
      }
    });
