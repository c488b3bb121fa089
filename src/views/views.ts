import { rmSync } from 'node:fs';
import type { Entry } from '../protocol/records.ts';
import { openSqlite, type Sqlite } from '../system/sqlite.ts';
import { readWanted } from './assignments.ts';
import { createProjector } from './projector.ts';
import { createQueries } from './queries.ts';
import { SCHEMA, VIEWS_VERSION } from './schema.ts';
import { createSnapshots } from './snapshots.ts';

const PRAGMAS = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000';

/** The file is disposable: one that is damaged, of another version or of another log is made anew. */
function openDatabase(file: string, source: string, logEnd: number): { database: Sqlite; cursor: number } {
  if (file !== ':memory:') {
    let existing: Sqlite | undefined;
    try {
      existing = openSqlite(file);
      existing.exec(PRAGMAS);
      const meta = existing.get<{ source: string; cursor: number }>('SELECT * FROM meta');
      if (meta?.source === source && meta.cursor <= logEnd)
        return { database: existing, cursor: meta.cursor };
    } catch {
      // Rebuilt below.
    }
    existing?.close();
    for (const suffix of ['', '-wal', '-shm']) rmSync(`${file}${suffix}`, { force: true });
  }
  const database = openSqlite(file);
  database.exec(PRAGMAS);
  database.transaction(() => {
    database.exec(SCHEMA);
    database.run('INSERT INTO meta VALUES (?, 0)', source);
  });
  return { database, cursor: 0 };
}

/** What people and nodes read, made from the log in its order and stored together with the position reached. */
export function openViews(file: string, log: { identity: string; end: number }) {
  const opened = openDatabase(file, `${VIEWS_VERSION} ${log.identity}`, log.end);
  const { database } = opened;
  let { cursor } = opened;
  const snapshots = createSnapshots(database);
  const project = createProjector(database, snapshots);
  const listeners = new Set<() => void>();

  /** Settles once `condition` holds, which is checked after each change. False if the wait ended first. */
  const until = (
    condition: () => boolean,
    wait: { patience: number; signal?: AbortSignal },
  ): Promise<boolean> =>
    new Promise((resolve) => {
      const settle = (holds: boolean) => {
        clearTimeout(timer);
        listeners.delete(check);
        wait.signal?.removeEventListener('abort', giveUp);
        resolve(holds);
      };
      const check = () => condition() && settle(true);
      const giveUp = () => settle(false);
      const timer = setTimeout(giveUp, wait.patience).unref();
      listeners.add(check);
      wait.signal?.addEventListener('abort', giveUp);
      if (wait.signal?.aborted) giveUp();
      else check();
    });

  return {
    ...createQueries(database),
    snapshots,
    until,
    position: () => cursor,
    wanted: (agent: string) => readWanted(database, snapshots, agent, cursor),

    /** Gives, for each entry, the agents whose wanted state it changed. */
    apply(entries: readonly Entry[]): { entry: Entry; agents: string[] }[] {
      const applied: { entry: Entry; agents: string[] }[] = [];
      let reached = cursor;
      database.transaction(() => {
        for (const entry of entries) {
          if (entry.position <= reached) continue;
          applied.push({ entry, agents: project(entry) });
          reached = entry.position;
        }
        database.run('UPDATE meta SET cursor = ?', reached);
      });
      cursor = reached;
      for (const listener of listeners) listener();
      return applied;
    },

    close: () => database.close(),
  };
}

export type Views = ReturnType<typeof openViews>;
