import type { Sqlite } from '../system/sqlite.ts';

export interface NotificationRow {
  /** Of the notice. */
  id: string;
  channel: string;
  position: number;
  attempts: number;
  problem: string | null;
}

export const createNotificationQueries = (database: Sqlite) => ({
  notificationsDue: (time: number, limit: number) =>
    database.all<NotificationRow>(
      'SELECT * FROM notifications WHERE due <= ? ORDER BY due LIMIT ?',
      time,
      limit,
    ),

  /** Null unless the channel's last attempt failed. */
  notificationProblem: (channel: string) =>
    database.get<NotificationRow>(
      'SELECT problem FROM notifications WHERE channel = ? ORDER BY position DESC LIMIT 1',
      channel,
    )?.problem ?? null,
});
