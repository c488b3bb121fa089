import { randomBytes } from 'node:crypto';
import { ANYONE, MUSTER } from '../protocol/ids.ts';
import { DAY } from '../protocol/limits.ts';
import type {
  AccountRecord,
  Deed,
  DeviceRecord,
  LinkRecord,
  Log,
  LogRecord,
  MemberRecord,
  NameRecord,
  ReadRecord,
} from '../protocol/records.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Account, MemberRole } from '../protocol/resources.ts';
import { hashOf } from '../system/secret.ts';

const newSecret = () => randomBytes(32).toString('base64url');

const accountOf = ({ handle, kind, owner, ownsHub }: Account): Account => ({ handle, kind, owner, ownsHub });

/** Accounts, memberships, links and devices: plain records, changed by compare-and-set. */
export function createAccounts(log: Log, now: () => number) {
  /** Stores what `change` makes of the key's newest record, unless that is the record itself. */
  async function update<Record extends LogRecord>(key: string, change: (current?: Record) => Record) {
    for (;;) {
      const last = await log.last<Record>(key);
      const record = change(last?.record);
      if (record === last?.record) return record;
      if ((await log.append(key, record, last?.position ?? 0)) !== 'conflict') return record;
    }
  }

  const deed = (by: string | null): Deed => ({ by, at: now() });

  async function addDevice(
    account: string,
    name: string,
    limits: Pick<DeviceRecord, 'scope' | 'expiresAt'> = {},
  ): Promise<string> {
    const token = newSecret();
    const hash = hashOf(token);
    await log.append(`device.${hash}`, { type: 'device', hash, account, name, at: now(), ...limits });
    return token;
  }

  return {
    addDevice,

    /** Gives the account with this handle, and creates the given one if there is none. */
    async ensure(account: Account, by: string | null): Promise<{ account: Account; created: boolean }> {
      if (account.handle === ANYONE || account.handle === MUSTER) {
        throw new Refusal('invalid', `The handle "${account.handle}" is reserved. Choose another.`);
      }
      const fresh: AccountRecord = { type: 'account', ...account, ...deed(by) };
      const stored = await update<AccountRecord>(`account.${account.handle}`, (found) => found ?? fresh);
      if (stored.revoked)
        throw new Refusal('conflict', `${account.handle} has been revoked. Choose another handle.`);
      return { account: accountOf(stored), created: stored === fresh };
    },

    /** An admin stays one. */
    async addMember(channel: string, handle: string, role: MemberRole, by: string | null): Promise<void> {
      await update<MemberRecord>(`member.${channel}.${handle}`, (found) =>
        found?.role && (found.role === 'admin' || role === 'member')
          ? found
          : { type: 'member', channel, handle, role, ...deed(by) },
      );
    },

    /** With null they are a member no more. */
    setMember: (channel: string, handle: string, role: MemberRole | null, by: string) =>
      update<MemberRecord>(`member.${channel}.${handle}`, (found) =>
        found?.role === role ? found : { type: 'member', channel, handle, role, ...deed(by) },
      ),

    revokeAccount: (account: Account, by: string) =>
      update<AccountRecord>(`account.${account.handle}`, (found) =>
        found?.revoked ? found : { type: 'account', ...accountOf(account), revoked: true, ...deed(by) },
      ),

    async revokeDevice(hash: string, by: string): Promise<void> {
      await update<DeviceRecord>(`device.${hash}`, (found) => {
        if (!found) throw new Refusal('missing', 'There is no such device.');
        return found.revoked ? found : { ...found, revoked: deed(by) };
      });
    },

    /** The mark only moves forward. */
    markRead: (channel: string, handle: string, upTo: number) =>
      update<ReadRecord>(`read.${channel}.${handle}`, (found) =>
        found && found.upTo >= upTo ? found : { type: 'read', channel, handle, upTo },
      ),

    /** Gives the secret of a link that signs one device in, within a day. */
    async issueLink(
      account: string,
      channels: string[],
      issuer?: Pick<DeviceRecord, 'account' | 'hash'>,
    ): Promise<string> {
      const secret = newSecret();
      await log.append(`link.${hashOf(secret)}`, {
        type: 'link',
        account,
        channels,
        expiresAt: now() + DAY,
        used: false,
        issuer: issuer?.hash,
        ...deed(issuer?.account ?? null),
      });
      return secret;
    },

    async redeem(
      secret: string,
      device: string,
    ): Promise<{ account: Account; token: string; channels: string[] }> {
      const key = `link.${hashOf(secret)}`;
      const refusal = (why: string) =>
        new Refusal(
          'signed-out',
          `${why} Ask for a new one, or run \`muster open\` where you are signed in.`,
        );
      const link = await log.last<LinkRecord>(key);
      const found = link && (await log.last<AccountRecord>(`account.${link.record.account}`));
      if (!link || !found) throw refusal('This hub does not know that link. Was all of it copied?');
      if (found.record.revoked) throw new Refusal('signed-out', `${found.record.handle} has been revoked.`);
      const { issuer } = link.record;
      if (issuer && (await log.last<DeviceRecord>(`device.${issuer}`))?.record.revoked)
        throw refusal('The sign-in that made this link has been revoked.');
      if (now() >= link.record.expiresAt) throw refusal('This link is more than a day old.');
      const account = accountOf(found.record);
      if (account.kind === 'machine' && device.startsWith('browser')) {
        throw new Refusal('invalid', 'This link is for a computer. On that computer, run: muster join LINK');
      }
      if (
        link.record.used ||
        (await log.append(key, { ...link.record, used: true }, link.position)) === 'conflict'
      ) {
        throw refusal('This link has been used.');
      }
      return { account, token: await addDevice(account.handle, device), channels: link.record.channels };
    },

    /** Gives an agent a short name that no other agent of its account has. */
    async reserveName(account: string, wish: string, agent: string): Promise<string> {
      for (let number = 1; ; number++) {
        const name = number === 1 ? wish : `${wish}-${number}`;
        const holder = await update<NameRecord>(
          `name.${account}.${name}`,
          (found) => found ?? { type: 'name', agent },
        );
        if (holder.agent === agent) return name;
      }
    },
  };
}

export type Accounts = ReturnType<typeof createAccounts>;
