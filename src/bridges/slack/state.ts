// What the bridge remembers. Each write is synced.

import { closeSync, openSync } from 'node:fs';
import type { Input } from '../../protocol/api.ts';
import { DAY } from '../../protocol/limits.ts';
import { openSqlite } from '../../system/sqlite.ts';
import type { Said } from './said.ts';

export const KEPT = {
  /** How far back Slack's history is read after an absence. */
  missed: DAY,
  /** That a Slack message has been dealt with. */
  heard: 2 * DAY,
  /** Which Slack message shows which of the hub's, since it last changed. */
  pair: 30 * DAY,
  pairs: 100_000,
  waiting: 10_000,
};

const SCHEMA = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS marks (kind TEXT, name TEXT, value INTEGER NOT NULL, PRIMARY KEY (kind, name));
  CREATE TABLE IF NOT EXISTS heard (
    place TEXT, ts TEXT, at INTEGER NOT NULL, said TEXT, draft TEXT, PRIMARY KEY (place, ts)
  );
  CREATE INDEX IF NOT EXISTS waiting ON heard (ts) WHERE said IS NOT NULL;
  CREATE TABLE IF NOT EXISTS pairs (
    id TEXT, place TEXT, channel TEXT NOT NULL, touched INTEGER NOT NULL, due INTEGER,
    wanted INTEGER NOT NULL DEFAULT 0, fromSlack INTEGER NOT NULL DEFAULT 0, leads INTEGER NOT NULL DEFAULT 0,
    ts TEXT, thread TEXT, attempted INTEGER, digest TEXT, files INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (id, place)
  );
  CREATE INDEX IF NOT EXISTS pairs_due ON pairs (due) WHERE due IS NOT NULL;
  CREATE INDEX IF NOT EXISTS pairs_by_thread ON pairs (place, thread);
`;

/** A post as it was first sent. Under one key the hub takes no other. */
export type Draft = { author: string; post: Input<'post'>; leftOut: number };

/** One of the hub's messages, and the Slack message that shows it or that it came from. */
export interface Pair {
  id: string;
  /** A Slack channel, or a Slack user for a direct message. */
  place: string;
  channel: string;
  /** Whether it asks for a task or is a lead's card, so that its thread replies to it. */
  leads: number;
  ts: string | null;
  /** The `ts` of the thread's first message, which may be its own. */
  thread: string | null;
  /** When it was first sent to Slack, with or without an answer. */
  attempted: number | null;
  /** Of the text that Slack has. */
  digest: string | null;
  /** How many of its attachments have been dealt with. */
  files: number;
}
type Key = Pick<Pair, 'id' | 'place'>;

/** `position` is how far a channel's feed has come, and `read` when a Slack channel's history was last read. */
type MarkKind = 'position' | 'read';

export function openState(file: string) {
  closeSync(openSync(file, 'a', 0o600));
  const database = openSqlite(file);
  database.exec(SCHEMA);
  const { run, get, all } = database;

  return {
    mark: (kind: MarkKind, name: string) =>
      get<{ value: number }>('SELECT value FROM marks WHERE kind = ? AND name = ?', kind, name)?.value,
    setMark: (kind: MarkKind, name: string, value: number) =>
      run('REPLACE INTO marks VALUES (?, ?, ?)', kind, name, value),
    keepMarks: (kind: MarkKind, names: string[]) =>
      run(
        'DELETE FROM marks WHERE kind = ? AND name NOT IN (SELECT value FROM json_each(?))',
        kind,
        JSON.stringify(names),
      ),

    /** Keeps a message unless it has been heard before. */
    hear(said: Said): void {
      if (get('SELECT 1 FROM heard WHERE said IS NOT NULL LIMIT 1 OFFSET ?', KEPT.waiting - 1))
        throw new Error(`${KEPT.waiting} messages are already waiting for the hub.`);
      const values = [said.channel, said.ts, Date.now(), JSON.stringify(said)];
      run('INSERT OR IGNORE INTO heard VALUES (?, ?, ?, ?, NULL)', ...values);
    },
    /** The oldest that waits in each Slack channel. */
    waiting: () =>
      all<{ said: string; draft: string | null }>(
        'SELECT said, draft, min(ts) FROM heard INDEXED BY waiting WHERE said IS NOT NULL GROUP BY place',
      ).map((row) => ({
        said: JSON.parse(row.said) as Said,
        draft: JSON.parse(row.draft ?? 'null') as Draft | null,
      })),
    /** Whether the hub may have a message from there that is in no pair yet. */
    isPosting: (place: string) =>
      get(
        'SELECT 1 FROM heard INDEXED BY waiting WHERE said IS NOT NULL AND draft IS NOT NULL AND place = ?',
        place,
      ) !== undefined,
    setDraft: ({ channel, ts }: Said, draft: Draft) =>
      run('UPDATE heard SET draft = ? WHERE place = ? AND ts = ?', JSON.stringify(draft), channel, ts),
    finish: ({ channel, ts }: Said) =>
      run('UPDATE heard SET said = NULL, draft = NULL WHERE place = ? AND ts = ?', channel, ts),

    cameFrom: (said: Said, { id, channel, leads }: Pick<Pair, 'id' | 'channel' | 'leads'>) =>
      run(
        'REPLACE INTO pairs (id, place, channel, touched, fromSlack, leads, ts, thread) VALUES (?, ?, ?, ?, 1, ?, ?, ?)',
        id,
        said.channel,
        channel,
        Date.now(),
        leads,
        said.ts,
        said.thread_ts ?? said.ts,
      ),
    /** Notes that Slack is to show this revision. However often that changes, the message waits in one place. */
    want: ({ id, place }: Key, channel: string, revision: number) =>
      run(
        `INSERT INTO pairs (id, place, channel, touched, due, wanted) VALUES (?1, ?2, ?3, ?4, ?4, ?5)
         ON CONFLICT (id, place) DO UPDATE SET touched = ?4, due = coalesce(due, ?4), wanted = ?5
         WHERE wanted < ?5 AND NOT fromSlack`,
        id,
        place,
        channel,
        Date.now(),
        revision,
      ),
    /** The next new message for each place, and the change that has waited longest there. */
    due: () =>
      all<Pair>(
        `SELECT * FROM (
           SELECT *, row_number() OVER (PARTITION BY place, ts IS NULL ORDER BY due, rowid) AS turn
           FROM pairs WHERE due IS NOT NULL
         ) WHERE turn = 1 ORDER BY due`,
      ),
    pair: ({ id, place }: Key) => get<Pair>('SELECT * FROM pairs WHERE id = ? AND place = ?', id, place),
    save: ({ id, place, leads, ts, thread, attempted, digest, files }: Pair) =>
      run(
        'UPDATE pairs SET leads = ?, ts = ?, thread = ?, attempted = ?, digest = ?, files = ? WHERE id = ? AND place = ?',
        leads,
        ts,
        thread,
        attempted,
        digest,
        files,
        id,
        place,
      ),
    /** If a later revision has come meanwhile, it goes to the back of the line. */
    shown: ({ id, place }: Key, revision = Number.MAX_SAFE_INTEGER) =>
      run(
        'UPDATE pairs SET due = iif(wanted > ?, ?, NULL) WHERE id = ? AND place = ?',
        revision,
        Date.now(),
        id,
        place,
      ),
    /** What a reply in a thread answers: its newest task, or else its first message. */
    answered: (channel: string, place: string, thread: string) =>
      get<Pair>(
        `SELECT * FROM pairs WHERE channel = ? AND place = ? AND thread = ? AND (leads OR ts = thread)
         ORDER BY ts DESC LIMIT 1`,
        channel,
        place,
        thread,
      ),

    prune(now: number): void {
      run('DELETE FROM heard WHERE said IS NULL AND at < ?', now - KEPT.heard);
      run('DELETE FROM pairs WHERE touched < ?', now - KEPT.pair);
      run(
        'DELETE FROM pairs WHERE rowid IN (SELECT rowid FROM pairs ORDER BY touched DESC LIMIT -1 OFFSET ?)',
        KEPT.pairs,
      );
    },
  };
}

export type State = ReturnType<typeof openState>;
