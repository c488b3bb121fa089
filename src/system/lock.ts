import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateFolder } from './json-file.ts';
import { openSqlite } from './sqlite.ts';

/**
 * Takes a lock between processes, or gives null while another has it. Node has no file locks, and SQLite's
 * are the operating system's own: they end with the process, however it dies.
 */
export async function takeLock(file: string, patience = 0): Promise<{ release(): void } | null> {
  makePrivateFolder(path.dirname(file));
  const database = openSqlite(file);
  for (const end = performance.now() + patience; ; await sleep(20)) {
    try {
      database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
      return { release: () => database.close() };
    } catch (error) {
      const busy = (error as { code?: string }).code === 'SQLITE_BUSY';
      if (busy && performance.now() < end) continue;
      database.close();
      if (busy) return null;
      throw error;
    }
  }
}

export async function isLocked(file: string): Promise<boolean> {
  const lock = await takeLock(file);
  lock?.release();
  return lock === null;
}
