import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateFolder } from './json-file.ts';
import { openSqlite } from './sqlite.ts';

/** Outlasts another process that only looks at the lock. */
const LEAST_PATIENCE = 200;

async function hold(file: string, claim: string, patience: number): Promise<{ release(): void } | null> {
  makePrivateFolder(path.dirname(file));
  for (const end = performance.now() + patience; ; await sleep(5 + 20 * Math.random())) {
    const database = openSqlite(file);
    try {
      database.exec(claim);
      return { release: () => database.close() };
    } catch (error) {
      database.close();
      if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
      if (performance.now() >= end) return null;
    }
  }
}

/**
 * Takes a lock between processes, or gives null while another has it. Node has no file locks, and SQLite's
 * are the operating system's own: they end with the process, however it dies.
 */
export const takeLock = (file: string, patience = 0) =>
  hold(file, 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE', Math.max(patience, LEAST_PATIENCE));

/** It only reads, so that two who look at once do not take each other for the holder. */
export async function isLocked(file: string): Promise<boolean> {
  const look = await hold(file, 'PRAGMA schema_version', 0);
  look?.release();
  return look === null;
}
