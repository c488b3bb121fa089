// The rows of a channel's chat: what people post, and what Muster says or shows there.

import { MUSTER, taskAddress, taskOf } from '../protocol/ids.ts';
import { DAY, HOUR } from '../protocol/limits.ts';
import type {
  AttachmentRecord,
  ChatRecord,
  EditRecord,
  Entry,
  OpenedRecord,
  StepRecord,
} from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';
import type { Attached, MessageRow } from './queries.ts';

/** One record can add a few messages, which sort together at its position. */
const PLACES_PER_RECORD = 16;
export const placeOf = (position: number): number => position * PLACES_PER_RECORD;

/** For a message to use an upload, and for its readers to open a view-once attachment. */
export const KEPT = { unposted: DAY, viewOnce: 14 * DAY };

export type Shown = Pick<MessageRow, 'id' | 'channel' | 'kind' | 'replyTo'> & {
  text?: string;
  mentions?: string[];
};

const listed = (items: readonly unknown[] = []) => (items.length > 0 ? JSON.stringify(items) : null);

export function createChatRows(database: Sqlite) {
  function mention(message: string, handles: readonly string[] = []): void {
    for (const handle of handles)
      database.run(
        'INSERT OR IGNORE INTO mentions SELECT ?, channel, place FROM messages WHERE id = ?',
        handle,
        message,
      );
  }

  function changeAttachment(
    id: string,
    position: number,
    change: (before: Attached) => Partial<Attached>,
  ): void {
    const row = database.get<{ id: string; attachments: string }>(
      'SELECT m.id, m.attachments FROM attachments a JOIN messages m ON m.id = a.message WHERE a.id = ?',
      id,
    );
    if (!row) return;
    const changed = (JSON.parse(row.attachments) as Attached[]).map((each) =>
      each.id === id ? { ...each, ...change(each) } : each,
    );
    database.run(
      'UPDATE messages SET attachments = ?, revision = ? WHERE id = ?',
      JSON.stringify(changed),
      position,
      row.id,
    );
  }

  return {
    /** Adds a message of Muster's own, or marks it as changed. */
    show(
      { position, record }: Entry<StepRecord>,
      { id, channel, kind, text = '', replyTo, mentions }: Shown,
    ): void {
      database.run(
        `INSERT INTO messages VALUES (max(?1, (SELECT coalesce(max(place) + 1, 0) FROM messages)), ?2, ?3, ?4, ?5, ?6, '${MUSTER}', ?7, ?8, ?9, NULL, ?10, NULL, NULL)
         ON CONFLICT (id) DO UPDATE SET revision = excluded.revision`,
        placeOf(position),
        id,
        channel,
        position,
        record.at,
        kind,
        text,
        replyTo,
        record.actor,
        listed(mentions),
      );
      mention(id, mentions);
    },

    touch: (message: string, position: number) =>
      database.run('UPDATE messages SET revision = ? WHERE id = ?', position, message),

    post({ position, record }: Entry<ChatRecord>): void {
      const { id, channel, at, author, text, replyTo, mentions, attachments = [] } = record;
      const [send] = record.sends;
      const steers = send?.event.type === 'steer';
      const part = steers ? send.to : send ? taskAddress(taskOf(id)) : null;
      const attached = attachments.map((each): Attached => ({ ...each, openedBy: [], deleted: false }));
      // A client's resend can reach the log twice. The first one counts.
      database.run(
        `INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, 'text', ?, ?, ?, ?, ?, ?, ?, NULL)`,
        placeOf(position),
        id,
        channel,
        position,
        at,
        author,
        text,
        replyTo,
        part,
        steers ? 'pending' : null,
        listed(mentions),
        listed(attached),
      );
      mention(id, mentions);
      for (const each of attachments)
        database.run(
          'UPDATE attachments SET message = ?, expires = ? WHERE id = ? AND message IS NULL',
          id,
          each.viewOnce ? at + KEPT.viewOnce : null,
          each.id,
        );
    },

    edit: ({ position, record }: Entry<EditRecord>) =>
      database.run(
        'UPDATE messages SET text = ?, edited = 1, revision = ? WHERE id = ?',
        record.text,
        position,
        record.id,
      ),

    attach({ position, record }: Entry<AttachmentRecord>): void {
      const deleted = record.blob === 'deleted';
      database.run(
        'INSERT INTO attachments VALUES (?, ?, NULL, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record, expires = excluded.expires',
        // The hour keeps a post at the last moment from naming what is being deleted.
        record.id,
        JSON.stringify(record),
        deleted ? null : record.at + KEPT.unposted + HOUR,
      );
      if (deleted) changeAttachment(record.id, position, () => ({ deleted }));
    },

    open: ({ position, record }: Entry<OpenedRecord>) =>
      changeAttachment(record.attachment, position, ({ openedBy }) => ({
        openedBy: [...openedBy, record.handle],
      })),
  };
}
