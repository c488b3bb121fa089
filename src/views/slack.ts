import type { Entry, SlackRecord } from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';

export interface SlackRow extends Pick<SlackRecord, 'kind' | 'name' | 'at'> {
  slackId: string;
  by: string;
  confirmed: number;
  position: number;
}

/** A confirmed one takes the place of any other that is confirmed for the same Slack ID. */
export function projectSlack(database: Sqlite, { position, record }: Entry<SlackRecord>): void {
  const { kind, name, slackId, by, confirmed, at } = record;
  if (slackId === null) return database.run('DELETE FROM slack WHERE kind = ? AND name = ?', kind, name);
  const values = [kind, name, slackId, by, Number(confirmed), at, position];
  database.run('REPLACE INTO slack VALUES (?, ?, ?, ?, ?, ?, ?)', ...values);
}

export const createSlackQueries = (database: Sqlite) => ({
  slackRows: (kind: SlackRow['kind']) =>
    database.all<SlackRow>('SELECT * FROM slack WHERE kind = ? ORDER BY name', kind),

  slackRow: (kind: SlackRow['kind'], name: string) =>
    database.get<SlackRow>('SELECT * FROM slack WHERE kind = ? AND name = ?', kind, name),
});
