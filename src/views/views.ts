import { rmSync, statfsSync } from 'node:fs';
import path from 'node:path';
import type { Entry } from '../protocol/records.ts';
import { openSqlite, type Sqlite } from '../system/sqlite.ts';
import { createAccess } from './access-queries.ts';
import { createAgents } from './agents.ts';
import type { Reassignment } from './assignments.ts';
import { commitEach, gatherCommits } from './commits.ts';
import { createNotificationQueries } from './notifications.ts';
import { createProjector } from './projector.ts';
import { createQueries } from './queries.ts';
import { SCHEMA, VIEWS_VERSION } from './schema.ts';
import { createSearch } from './search.ts';
import { createSlackQueries } from './slack.ts';
import { createSnapshots } from './snapshots.ts';
import { createSpendingQueries } from './spending.ts';
import { createStepQueries } from './steps.ts';
import { readWanted } from './wanted.ts';

const IN_MEMORY = ':memory:';
const PRAGMAS = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000';

/** The file has been removed, so opening the views again rebuilds them. */
export class ViewsDamaged extends Error {
  override name = 'ViewsDamaged';
}

function roomAt(dir: string): number {
  const { bavail, bsize } = statfsSync(dir);
  return bavail * bsize;
}

function discard(file: string): void {
  for (const suffix of ['', '-wal', '-shm']) rmSync(`${file}${suffix}`, { force: true });
}

/** Whether the file holds views of this source that can go on from where they stopped. */
function canResume(file: string, source: string, logEnd: number): boolean {
  const database = openSqlite(file);
  try {
    const meta = database.get<{ source: string; cursor: number }>('SELECT * FROM meta');
    // These are read whole at the start, so damage in them has to show now.
    for (const table of ['agents', 'assignments']) database.all(`SELECT * FROM ${table}`);
    return meta?.source === source && meta.cursor <= logEnd;
  } catch {
    return false;
  } finally {
    database.close();
  }
}

function openDatabase(file: string, source: string, logEnd: number, onDamage: () => void): Sqlite {
  const resumes = file !== IN_MEMORY && canResume(file, source, logEnd);
  if (!resumes && file !== IN_MEMORY) discard(file);
  const database = openSqlite(file, onDamage);
  database.exec(PRAGMAS);
  if (resumes) return database;
  database.transaction(() => {
    database.exec(SCHEMA);
    database.run('INSERT INTO meta VALUES (?, 0)', source);
  });
  return database;
}

/**
 * What people and nodes read, made from the log in its order and stored together with the position reached.
 * The file is disposable: one that is damaged, of another version or of another log is made anew. Checking
 * every page would slow the start, so damage can also show later, through `onFailure`.
 */
export function openViews(
  file: string,
  log: { identity: string; end: number },
  onFailure: (error: unknown) => void = () => {},
) {
  const database = openDatabase(file, `${VIEWS_VERSION} ${log.identity}`, log.end, () => {
    discard(file);
    onFailure(
      new ViewsDamaged(`${file} was damaged. Nothing is lost: start Muster again, and it rebuilds the file.`),
    );
  });
  let cursor = Number(database.get<{ cursor: number }>('SELECT cursor FROM meta')?.cursor);
  const snapshots = createSnapshots(database);
  const agents = createAgents(database, cursor);
  const access = createAccess(database);
  const project = createProjector(database, snapshots, agents, access.forget);
  const commits = file === IN_MEMORY ? commitEach(database) : gatherCommits(database, onFailure);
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
    ...agents.queries,
    ...access.queries,
    ...createSpendingQueries(database),
    ...createNotificationQueries(database),
    ...createSlackQueries(database),
    /** In bytes, on the disk that holds the views, and a hub's own bus with them. */
    room: () => (file === IN_MEMORY ? Infinity : roomAt(path.dirname(file))),
    snapshots,
    steps: createStepQueries(database),
    search: createSearch(database, () => cursor, commits.commit),
    until,
    position: () => cursor,
    wanted: (agent: string) => readWanted(agents, snapshots, agent, cursor),

    /** Gives, for each entry, the agents whose wanted state it changed. */
    apply(entries: readonly Entry[]): { entry: Entry; agents: Reassignment[] }[] {
      const applied: { entry: Entry; agents: Reassignment[] }[] = [];
      let reached = cursor;
      commits.change(() => {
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

    close() {
      commits.commit();
      database.close();
    },
  };
}

export type Views = ReturnType<typeof openViews>;
