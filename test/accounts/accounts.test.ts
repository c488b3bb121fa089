import { expect, it } from 'vitest';
import { createAccounts } from '../../src/accounts/accounts.ts';
import { DAY } from '../../src/protocol/limits.ts';

function setUp() {
  const entries = [];
  const clock = { now: 0 };
  const last = (key) => entries.findLast((entry) => entry.key === key) ?? null;
  const log = {
    last: async (key) => last(key),
    append: async (key, record, after) =>
      after !== undefined && after !== (last(key)?.position ?? 0)
        ? 'conflict'
        : entries.push({ key, record, position: entries.length + 1 }),
  };
  return { entries, clock, accounts: createAccounts(log, () => clock.now) };
}

const person = { handle: 'member', kind: 'person', owner: null, ownsHub: false };

it('honours a link for a day, and stores neither it nor the token', async () => {
  const { entries, clock, accounts } = setUp();
  await accounts.ensure(person);
  const [early, late] = [await accounts.issueLink('member', []), await accounts.issueLink('member', [])];
  clock.now = DAY - 1;
  const { token } = await accounts.redeem(early, 'laptop');
  clock.now = DAY;
  await expect(accounts.redeem(late, 'laptop')).rejects.toThrow(/more than a day old/);
  for (const secret of [early, late, token]) expect(JSON.stringify(entries)).not.toContain(secret);
});

it('gives a handle to one of those who race for it', async () => {
  const { accounts } = setUp();
  const outcomes = await Promise.all([
    accounts.ensure(person),
    accounts.ensure({ ...person, kind: 'machine' }),
  ]);
  expect(outcomes).toEqual([
    { account: person, created: true },
    { account: person, created: false },
  ]);
});

it('gives computers of one name different short names, and each the same one again', async () => {
  const { accounts } = setUp();
  const reserve = () =>
    Promise.all(['a1', 'a2'].map((agent) => accounts.reserveName('build', 'laptop', agent)));
  expect([await reserve(), await reserve()]).toEqual([
    ['laptop', 'laptop-2'],
    ['laptop', 'laptop-2'],
  ]);
});
