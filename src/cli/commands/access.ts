import type { Input } from '../../protocol/api.ts';
import type { AuditEntry } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, readPages } from '../hub.ts';
import { confirm } from '../input.ts';
import { heading, localTime, type Span, styled, table, tell } from '../terminal.ts';
import { showChannels } from '../values.ts';

const listed = (value: unknown, titles: string[], rows: Span[][]): Answer => ({
  value,
  lines: rows.length > 0 ? table([heading(...titles), ...rows]) : ['There are none.'],
});
const revokedMark = (revoked: boolean) => (revoked ? styled('red', 'revoked') : '');

async function makeSure(question: string): Promise<void> {
  if ((await confirm(question)) === false) throw new Error('Nothing was revoked.');
}

export async function accounts({ home }: Context): Promise<Answer> {
  const all = await hubOf(home).call('accounts', {});
  return listed(
    all,
    ['account', 'kind', 'owner'],
    all.map(({ handle, kind, owner, ownsHub, revoked }) => [
      `@${handle}`,
      ownsHub ? "the hub's owner" : kind,
      owner ?? '',
      revokedMark(revoked),
    ]),
  );
}

export async function revokeAccount({ home }: Context, handle: string): Promise<Answer> {
  await makeSure(`Cut @${handle} off for good, with its machine accounts and agents?`);
  const value = await hubOf(home).call('revokeAccount', { handle });
  return { value, lines: [`Revoked ${value.revoked.map((each) => `@${each}`).join(', ')}.`] };
}

export async function devices({ home }: Context, account: string | undefined): Promise<Answer> {
  const all = await hubOf(home).call('devices', { account });
  return listed(
    all,
    ['device', 'account', 'signed in', 'name'],
    all.map(({ id, account: handle, signedInAt, name, current, revoked }) => [
      id,
      `@${handle}`,
      localTime(signedInAt),
      name,
      current ? 'this one' : revokedMark(revoked),
    ]),
  );
}

export async function createToken(
  { home }: Context,
  name: string,
  options: Omit<Input<'createToken'>, 'name'>,
): Promise<Answer> {
  const value = await hubOf(home).call('createToken', { name, ...options });
  tell(`This is shown only once. To end it: muster token revoke ${value.id}`);
  return { value, lines: [value.token] };
}

export async function tokens({ home }: Context): Promise<Answer> {
  const all = (await hubOf(home).call('devices', {})).filter(({ scope }) => scope !== null);
  return listed(
    all,
    ['token', 'account', 'scope', 'expires', 'name'],
    all.map(({ id, account, scope, expiresAt, name, revoked }) => [
      id,
      `@${account}`,
      String(scope),
      expiresAt ? localTime(expiresAt) : 'never',
      name,
      revokedMark(revoked),
    ]),
  );
}

export async function revokeDevice({ home }: Context, device: string): Promise<Answer> {
  const value = await hubOf(home).call('revokeDevice', { device });
  return { value, lines: [`${value.name} is signed out of @${value.account}.`] };
}

export async function agents({ home }: Context): Promise<Answer> {
  const all = await hubOf(home).call('agents', {});
  return listed(
    all,
    ['agent', 'id', 'state', 'device', 'serves'],
    all.map(({ name, agent, state, device, serves }) => [
      `@${name}`,
      agent,
      state,
      device,
      showChannels(serves),
    ]),
  );
}

export async function revokeAgent({ home }: Context, agent: string): Promise<Answer> {
  await makeSure(`Cut ${agent} off for good, with the sign-in of its node?`);
  const value = await hubOf(home).call('revokeAgent', { agent });
  return {
    value,
    lines: [
      `Revoked @${value.name}.`,
      'If that computer is lost, revoke any person who is signed in on it too: see `muster device list`.',
    ],
  };
}

export async function audit(
  { home }: Context,
  channel: string | undefined,
  options: { limit: number },
): Promise<Answer> {
  const hub = hubOf(home);
  const entries = await readPages<AuditEntry>(options.limit, async (limit, last) => {
    const { entries: items, more } = await hub.call('audit', { channel, limit, before: last?.position });
    return { items, more };
  });
  return listed(
    entries,
    ['when', 'who', 'where', 'what'],
    entries.map(({ at, by, channel: where, act, detail }) => [
      localTime(at),
      by ?? '-',
      where ? `#${where}` : '-',
      `${act} ${detail}`,
    ]),
  );
}
