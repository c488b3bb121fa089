import { LRUCache } from 'lru-cache';
import { deviceOf } from '../protocol/ids.ts';
import type { Account, MemberRole } from '../protocol/resources.ts';
import { Scope } from '../protocol/scopes.ts';
import type { Sqlite, Value } from '../system/sqlite.ts';
import type { Audited } from './audit.ts';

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
const IN_FORCE = `SELECT d.* FROM devices d JOIN accounts a ON a.handle = d.account LEFT JOIN accounts o ON o.handle = a.owner
  WHERE NOT d.revoked AND NOT a.revoked AND NOT coalesce(o.revoked, 0) AND d.id = ?`;

/** Every request and heartbeat asks who may do what, which rarely changes. So the answers are kept until it does. */
export function createAccess(database: Sqlite) {
  const answers = new LRUCache<string, unknown[]>({ max: 20_000 });

  function kept<Row>(question: string, sql: string, ...values: Value[]): readonly Row[] {
    const key = [question, ...values].join('\0');
    if (!answers.has(key)) answers.set(key, database.all(sql, ...values));
    return answers.get(key) as Row[];
  }

  return { forget: () => answers.clear(), queries: createAccessQueries(database, kept) };
}

type Kept = <Row>(question: string, sql: string, ...values: Value[]) => readonly Row[];

const inForce = (kept: Kept, device: string) =>
  kept<DeviceRow>('in force', IN_FORCE, device).find(
    ({ expiresAt }) => expiresAt === null || expiresAt > Date.now(),
  );

/** Who is signed in, who is in which channel, and what has been done by whom. */
const createAccessQueries = (database: Sqlite, kept: Kept) => ({
  account: (handle: string): Account | undefined =>
    kept<AccountRow>('account', 'SELECT * FROM accounts WHERE handle = ?', handle).map(accountOf)[0],

  role: (handle: string, channel: string) =>
    kept<{ role: MemberRole }>(
      'role',
      'SELECT role FROM members WHERE handle = ? AND channel = ?',
      handle,
      channel,
    )[0]?.role,

  /** The same array for as long as no access has changed. */
  channelsOf: (handle: string) =>
    kept<{ name: string; role: MemberRole }>(
      'channels',
      'SELECT name, role FROM members JOIN channels ON name = channel WHERE handle = ? ORDER BY name',
      handle,
    ),

  accounts: () =>
    database
      .all<AccountRow>('SELECT * FROM accounts ORDER BY handle')
      .map((row) => ({ ...accountOf(row), revoked: Boolean(row.revoked) })),

  isRevoked: (handle: string) =>
    database.get('SELECT 1 FROM accounts WHERE revoked AND handle = ?', handle) !== undefined,

  hubOwner: () => database.get<{ handle: string }>('SELECT handle FROM accounts WHERE ownsHub')?.handle,

  /** Undefined for a token that is unknown or revoked. */
  deviceAccount(hash: string) {
    const device = inForce(kept, deviceOf(hash));
    return device?.hash === hash ? device.account : undefined;
  },

  signedInAs: (device: string) => inForce(kept, device)?.account,

  device: (id: string) => kept<DeviceRow>('device', 'SELECT * FROM devices WHERE id = ?', id)[0],
  devices: () => database.all<DeviceRow>('SELECT * FROM devices ORDER BY account, at'),

  /** Newest first. */
  audit: (channel: string | undefined, before: number, limit: number) =>
    database.all<Audited & { position: number }>(
      `SELECT * FROM audit WHERE ${channel === undefined ? '? IS NULL' : 'channel = ?'} AND position < ? ORDER BY position DESC LIMIT ?`,
      channel ?? null,
      before,
      limit,
    ),
});
