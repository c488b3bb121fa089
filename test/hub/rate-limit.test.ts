import pino from 'pino';
import { expect, it } from 'vitest';
import { createHttp } from '../../src/hub/http.ts';
import { createNodeDesk } from '../../src/hub/node-desk.ts';
import { deviceOf, lineOf } from '../../src/protocol/ids.ts';
import { hashOf } from '../../src/system/secret.ts';
import { story } from '../support/story.ts';

// The hub's own doors, on a clock that stands still.
function doors() {
  const clock = { time: 0 };
  const { views, records } = story();
  const accounts = ['eager', 'calm'].flatMap((handle) => [
    { type: 'account', handle, kind: 'person', owner: null, ownsHub: false, by: null, at: 0 },
    { type: 'device', hash: hashOf(handle), account: handle, name: 'test', at: 0 },
  ]);
  views.apply(accounts.map((record, index) => ({ position: records.length + index + 1, record })));
  const services = { views, now: () => clock.time, coordinator: { reach: async () => {} } };
  const http = createHttp(services, null, pino({ enabled: false }));
  const desk = createNodeDesk(services);
  return {
    clock,
    request: (token) => http.request('/api/me', { headers: { authorization: `Bearer ${token}` } }),
    beat: (agent) =>
      desk.heartbeat(lineOf(agent, deviceOf(hashOf(agent))), { boot: 'firstrun1', position: 0, leases: [] }),
  };
}

async function served(attempt: () => Promise<boolean>): Promise<number> {
  let count = 0;
  while (count < 10_000 && (await attempt())) count++;
  return count;
}

it('refuses an account past 2,000 requests at once or 300 a second, and no other', async () => {
  const { clock, request } = doors();
  const flood = () => served(async () => (await request('eager')).ok);
  expect(await flood()).toBe(2000);
  const refused = await request('eager');
  expect([refused.status, refused.headers.get('retry-after'), (await refused.json()).error]).toEqual([
    429,
    '1',
    expect.stringContaining('300 requests a second'),
  ]);
  expect((await request('calm')).ok).toBe(true);
  clock.time += 1000;
  expect(await flood()).toBe(300);
});

it('does the same for each agent', async () => {
  const { beat } = doors();
  expect(await served(() => beat('eager').then(Boolean, () => false))).toBe(2000);
  await expect(beat('eager')).rejects.toThrow(/300 requests a second/);
  await expect(beat('calm')).resolves.toMatchObject({ standing: 'unknown' });
});
