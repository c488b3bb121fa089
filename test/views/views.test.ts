import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openSqlite } from '../../src/system/sqlite.ts';
import { openViews } from '../../src/views/views.ts';
import { tempFolder } from '../support/cluster.ts';

const log = { identity: 'test', end: 100 };
const account = (position: number, handle: string, revoked = false) => ({
  position,
  record: { type: 'account', handle, kind: 'person', owner: null, ownsHub: false, revoked, at: 0, by: null },
});

function open() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const file = path.join(tempFolder(), 'views.db');
  function stored() {
    const database = openSqlite(file);
    const handles = database.all('SELECT handle FROM accounts').map(({ handle }) => handle);
    const { cursor } = database.get('SELECT cursor FROM meta');
    database.close();
    return { handles, cursor };
  }
  return { views: openViews(file, log), stored };
}

it('shows a change at once, and stores it with its position after a second or at the close', () => {
  const { views, stored } = open();
  views.apply([account(1, 'one')]);
  expect([views.account('one')?.handle, stored()]).toEqual(['one', { handles: [], cursor: 0 }]);
  vi.advanceTimersByTime(1000);
  expect(stored()).toEqual({ handles: ['one'], cursor: 1 });
  views.apply([account(2, 'two')]);
  views.close();
  expect(stored()).toEqual({ handles: ['one', 'two'], cursor: 2 });
});

it('stores no part of a change that failed', () => {
  const { views, stored } = open();
  const tooNew = { position: 2, record: { type: 'step', actor: 'novel.a', sends: [] } };
  expect(() => views.apply([account(1, 'one'), tooNew])).toThrow('newer Muster');
  expect(() => views.apply([account(3, 'three')])).toThrow('newer Muster');
  vi.advanceTimersByTime(1000);
  views.close();
  expect(stored()).toEqual({ handles: [], cursor: 0 });
});

it('ends a sign-in that it has in memory when that expires, or its account is revoked', () => {
  const { views } = open();
  const device = (position: number, hash: string, expiresAt?: number) => ({
    position,
    record: { type: 'device', hash, account: 'one', name: 'a device', at: 0, expiresAt },
  });
  const signedIn = () => ['aa', 'bb'].map((hash) => views.deviceAccount(hash));
  expect(signedIn()).toEqual([undefined, undefined]);
  views.apply([account(1, 'one'), device(2, 'aa', Date.now() + 5000), device(3, 'bb')]);
  expect(signedIn()).toEqual(['one', 'one']);
  vi.advanceTimersByTime(5000);
  expect(signedIn()).toEqual([undefined, 'one']);
  views.apply([account(4, 'one', true)]);
  expect(signedIn()).toEqual([undefined, undefined]);
  views.close();
});
