import { Scope } from '../protocol/scopes.ts';
import { deviceOf } from '../protocol/ids.ts';
import type { Account } from '../protocol/resources.ts';
import type { Sqlite } from '../system/sqlite.ts';
import type { Audited } from './audit.ts';
import type { AgentRow } from './queries.ts';

interface AccountRow extends Omit<Account, 'ownsHub'> {
  ownsHub: number;
  revoked: number;
}
export interface DeviceRow {
  id: string;
  hash: string;
  account: string;
  name: string;
  at: number;
  revoked: number;
  scope: Scope | null;
  expiresAt: number | null;
}

const accountOf = ({ handle, kind, owner, ownsHub }: AccountRow): Account => ({
  handle,
  kind,
  owner,
  ownsHub: Boolean(ownsHub),
});

/** A machine account goes with its owner at once, before its own record is written. */
const IN_FORCE = `FROM devices d JOIN accounts a ON a.handle = d.account LEFT JOIN accounts o ON o.handle = a.owner
  WHERE NOT d.revoked AND NOT a.revoked AND NOT coalesce(o.revoked, 0) AND coalesce(d.expiresAt > unixepoch() * 1000, 1) AND d.id = ?`;

/** Who is signed in, and what has been done by whom. */
export const createAccessQueries = (database: Sqlite) => ({
  account(handle: string): Account | undefined {
    const row = database.get<AccountRow>('SELECT * FROM accounts WHERE handle = ?', handle);
    return row && accountOf(row);
  },

  accounts: () =>
    database
      .all<AccountRow>('SELECT * FROM accounts ORDER BY handle')
      .map((row) => ({ ...accountOf(row), revoked: Boolean(row.revoked) })),

  isRevoked: (handle: string) =>
    database.get('SELECT 1 FROM accounts WHERE revoked AND handle = ?', handle) !== undefined,

  hubOwner: () => database.get<{ handle: string }>('SELECT handle FROM accounts WHERE ownsHub')?.handle,

  /** Undefined for a token that is unknown or revoked. */
  deviceAccount: (hash: string) =>
    database.get<{ account: string }>(`SELECT d.account ${IN_FORCE} AND d.hash = ?`, deviceOf(hash), hash)
      ?.account,

  signedInAs: (device: string) =>
    database.get<{ account: string }>(`SELECT d.account ${IN_FORCE}`, device)?.account,

  device: (id: string) => database.get<DeviceRow>('SELECT * FROM devices WHERE id = ?', id),
  devices: () => database.all<DeviceRow>('SELECT * FROM devices ORDER BY account, at'),
  agents: () => database.all<AgentRow>('SELECT * FROM agents ORDER BY account, name'),

  /** Newest first. */
  audit: (channel: string | undefined, before: number, limit: number) =>
    database.all<Audited & { position: number }>(
      `SELECT * FROM audit WHERE ${channel === undefined ? '? IS NULL' : 'channel = ?'} AND position < ? ORDER BY position DESC LIMIT ?`,
      channel ?? null,
      before,
      limit,
    ),
});
