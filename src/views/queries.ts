import type { AttachmentRecord, Letter } from '../protocol/records.ts';
import type { Account, MemberRole, Message } from '../protocol/resources.ts';
import type { Sqlite } from '../system/sqlite.ts';

export interface MessageRow extends Pick<
  Message,
  'id' | 'channel' | 'revision' | 'kind' | 'author' | 'text' | 'replyTo' | 'steering'
> {
  place: number;
  at: number;
  part: string | null;
  /** JSON, or null for none. */
  mentions: string | null;
  attachments: string | null;
  edited: 1 | null;
}

export type Attached = Message['attachments'][number];
export const attachedTo = (row?: MessageRow): Attached[] =>
  JSON.parse(row?.attachments ?? '[]') as Attached[];

const END = Number.MAX_SAFE_INTEGER;
const SWEEP_SIZE = 500;
const MOST_COUNTED = 100;

/** Every question that the views answer straight from a table. */
export const createQueries = (database: Sqlite) => ({
  members: (channel: string) =>
    database.all<{ handle: string; kind: Account['kind']; role: MemberRole }>(
      'SELECT handle, kind, role FROM members JOIN accounts USING (handle) WHERE channel = ? ORDER BY handle',
      channel,
    ),

  message: (id: string) => database.get<MessageRow>('SELECT * FROM messages WHERE id = ?', id),
  /** Newest first. */
  history: (channel: string, before: number | undefined, limit: number) =>
    database.all<MessageRow>(
      'SELECT * FROM messages WHERE channel = ? AND place < ? ORDER BY place DESC LIMIT ?',
      channel,
      before ?? END,
      limit,
    ),
  /** Oldest first. */
  later: (channel: string, after: number, limit: number) =>
    database.all<MessageRow>(
      'SELECT * FROM messages WHERE channel = ? AND place > ? ORDER BY place LIMIT ?',
      channel,
      after,
      limit,
    ),

  unread(handle: string, channel: string): { readUpTo: number; unread: number; mentions: number } {
    const readUpTo = Number(
      database.get<{ n: number }>(
        'SELECT readUpTo n FROM members WHERE handle = ? AND channel = ?',
        handle,
        channel,
      )?.n,
    );
    const count = (rows: string) =>
      Number(
        database.get<{ n: number }>(
          `SELECT count(*) n FROM (SELECT 1 FROM ${rows} AND channel = ? AND place > ? LIMIT ${MOST_COUNTED})`,
          handle,
          channel,
          readUpTo,
        )?.n,
      );
    return {
      readUpTo,
      unread: count('messages WHERE author != ?'),
      mentions: count('mentions WHERE handle = ?'),
    };
  },

  /** `message` is null until it has been posted. */
  attachment(id: string) {
    const row = database.get<{ record: string; message: string | null }>(
      'SELECT * FROM attachments WHERE id = ?',
      id,
    );
    return row && { record: JSON.parse(row.record) as AttachmentRecord, message: row.message };
  },

  expiredAttachments: (time: number) =>
    database
      .all<{ record: string }>('SELECT record FROM attachments WHERE expires <= ? LIMIT ?', time, SWEEP_SIZE)
      .map(({ record }) => JSON.parse(record) as AttachmentRecord),

  /** The last of the tasks that have gone on from this one, or else itself. */
  latestOf(task: string): string {
    const sql = 'SELECT id FROM tasks WHERE earlier = ? ORDER BY place DESC LIMIT 1';
    for (let latest = task; ;) {
      const next = database.get<{ id: string }>(sql, latest);
      if (!next) return latest;
      latest = next.id;
    }
  },

  /** The channels in which a message or anything else has changed since. */
  stirredChannels: (after: number) =>
    database
      .all<{ channel: string }>(
        `SELECT channel FROM messages INDEXED BY messages_by_revision WHERE revision > ?1
         UNION SELECT name FROM channels INDEXED BY channels_by_revision WHERE revision > ?1`,
        after,
      )
      .map(({ channel }) => channel),

  /** Those of these channels, and their messages, whose last change lies in the range, which includes its end. */
  changes: (after: number, upTo: number, channels: readonly string[]) =>
    database.all<{ channel: string; message: string | null }>(
      `SELECT channel, message FROM (
         SELECT name channel, NULL message, 0 revision, 0 place FROM channels INDEXED BY channels_by_revision
         WHERE revision > ?1 AND revision <= ?2
         UNION ALL SELECT channel, id, revision, place FROM messages INDEXED BY messages_by_revision
         WHERE revision > ?1 AND revision <= ?2
       ) WHERE +channel IN (SELECT value FROM json_each(?3)) ORDER BY revision, place`,
      after,
      upTo,
      JSON.stringify(channels),
    ),
  replies: (part: string) =>
    database.all<MessageRow>(
      'SELECT * FROM messages WHERE part = ? AND steering IS NOT NULL ORDER BY place',
      part,
    ),

  /** Newest first. Each channel is read through its own index, so a busy one does not slow a quiet one. */
  taskIds(channels: readonly string[], before: string | undefined, limit: number): string[] {
    const end = before
      ? database.get<{ place: number }>('SELECT place FROM tasks WHERE id = ?', before)?.place
      : END;
    const sql =
      'SELECT place, id FROM tasks WHERE channel = ? AND place < ? AND place > ? ORDER BY place DESC LIMIT ?';
    let newest: { place: number; id: string }[] = [];
    for (const channel of channels)
      newest = newest
        .concat(database.all(sql, channel, end ?? 0, newest[limit - 1]?.place ?? 0, limit))
        .sort((a, b) => b.place - a.place)
        .slice(0, limit);
    return newest.map(({ id }) => id);
  },

  channelNames: () => database.all<{ name: string }>('SELECT name FROM channels').map(({ name }) => name),

  /** The next records that a trim can delete, oldest first. None is newer than a letter that is still unsent. */
  superseded(before: { time: number; position: number }, limit: number) {
    const rows = database.all<{ successor: number; position: number; at: number }>(
      'SELECT * FROM superseded WHERE successor < coalesce((SELECT min(position) FROM unsent), ?) ORDER BY successor LIMIT ?',
      END,
      limit,
    );
    return rows.slice(
      0,
      rows.findLastIndex(({ successor, at }) => at < before.time || successor < before.position) + 1,
    );
  },

  unsent: (time: number) =>
    database
      .all<{ position: number; letters: string }>(
        'SELECT * FROM unsent WHERE at <= ? ORDER BY position LIMIT ?',
        time,
        SWEEP_SIZE,
      )
      .map(({ position, letters }) => ({ position, letters: JSON.parse(letters) as Letter[] })),
  timersDue: (time: number): Letter[] =>
    database
      .all<{ actor: string; type: string; due: number }>(
        'SELECT * FROM timers WHERE due <= ? ORDER BY due LIMIT ?',
        time,
        SWEEP_SIZE,
      )
      .map(({ actor, type, due }) => ({ to: actor, from: 'clock', event: { type, due } })),
  parked: () =>
    database.all<{ actor: string; event: string; error: string; at: number }>(
      'SELECT actor, event, error, at FROM parked ORDER BY position DESC LIMIT 100',
    ),
});
