import { beforeEach, expect, it } from 'vitest';
import type { BusLog } from '../../src/bus/log.ts';
import type { Chart } from '../../src/protocol/chart.ts';
import type { Log, StepRecord } from '../../src/protocol/records.ts';
import { readLog, startBus } from '../support/cluster.ts';
import { until } from '../support/processes.ts';
import { runtimeOn, seatChart } from './seat.ts';

let log: BusLog;
beforeEach(async () => void ({ log } = await (await startBus()).connect()));

const stored = async () => (await log.last<StepRecord>('actor.seat.a'))?.record;

/** A log whose writes wait until they are let through. */
function gated() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  const gate = { open, waiting: 0, log: { ...log } as Log };
  gate.log.append = async (...args) => (gate.waiting++, await opened, log.append(...args));
  return gate;
}

it('stores one record for a step, with its state, timers and letters', async () => {
  const hub = runtimeOn(log);
  hub.world.now = () => 5000;
  expect(await hub.send('take', { by: 'owner' })).toEqual({ type: 'accepted', position: 1 });
  expect(await readLog(log)).toEqual(hub.commits);
  expect(await stored()).toMatchObject({
    version: 1,
    at: 5000,
    event: { type: 'take', by: 'owner' },
    state: 'taken',
    context: { holder: 'owner' },
    timers: [{ due: 6000 }],
    sends: [{ to: 'seat.tally', event: { type: 'count' } }],
  });
});

it('stores nothing for a repeat, a refusal, or an event that is unhandled or malformed', async () => {
  const { send } = runtimeOn(log);
  expect(await send('leave')).toMatchObject({
    type: 'refused',
    reason: 'This seat cannot handle "leave" now.',
  });
  await send('take', { by: 'owner' });
  expect(await send('take', { by: 'owner' })).toEqual({ type: 'repeat', position: 1 });
  expect(await send('take', { by: 'member' })).toEqual({
    type: 'refused',
    position: 1,
    reason: 'It is taken.',
  });
  expect(await send('take', { by: 7 })).toMatchObject({ type: 'refused' });
  expect(await send('take', { by: 'owner' }, 'bench.a')).toMatchObject({ type: 'unavailable' });
  expect(await log.end()).toBe(1);
});

it('parks a letter whose step throws, and goes on with the next', async () => {
  const { send } = runtimeOn(log);
  const outcomes = await Promise.all([send('break'), send('take', { by: 'owner' })]);
  expect(outcomes).toMatchObject([{ type: 'refused' }, { type: 'accepted' }]);
  expect((await log.last('parked'))?.record).toMatchObject({
    letter: { to: 'seat.a', event: { type: 'break' } },
    error: expect.stringContaining('The chart has a bug.'),
  });
});

it('never answers from a stale cache', async () => {
  const [one, other] = [runtimeOn(log), runtimeOn(log)];
  for (const by of ['owner', 'member']) {
    // What `one` remembers would make this a repeat for the owner, and a refusal for the member.
    await one.send('take', { by: 'owner' });
    await other.send('leave');
    expect(await one.send('take', { by })).toMatchObject({ type: 'accepted' });
    await other.send('leave');
  }
});

it.each([
  { guard: 'compare-and-set', winners: 1 },
  { guard: 'no guard, as a control,', winners: 2 },
])('with $guard forty writers on two hubs have $winners winner(s)', async ({ winners }) => {
  const blind: Log = { ...log, append: (key, record) => log.append(key, record) };
  const hubs = [0, 1].map(() => runtimeOn(winners === 1 ? log : blind));
  const outcomes = await Promise.all(
    Array.from({ length: 40 }, (_, index) => hubs[index % 2].send('take', { by: `writer-${index}` })),
  );
  expect(outcomes.filter(({ type }) => type === 'accepted')).toHaveLength(winners);
  expect(outcomes.filter(({ type }) => type === 'refused')).toHaveLength(40 - winners);
});

it('loses no step when two hubs contend for one actor', async () => {
  const hubs = [runtimeOn(log), runtimeOn(log)];
  const outcomes = await Promise.all(Array.from({ length: 60 }, (_, index) => hubs[index % 2].send('count')));
  expect(outcomes.filter(({ type }) => type !== 'accepted')).toEqual([]);
  expect(await stored()).toMatchObject({ context: { count: 60 } });
});

it('takes a write that timed out but was stored for what it is', async () => {
  const hub = runtimeOn(log);
  hub.world.log = {
    ...log,
    append: (...args) => log.append(...args).then(() => Promise.reject(new Error('timeout'))),
  };
  expect(await hub.send('take', { by: 'owner' })).toEqual({ type: 'unavailable', reason: 'timeout' });
  hub.world.log = log;
  expect(await hub.send('take', { by: 'member' })).toMatchObject({ type: 'refused' });
  expect(await hub.send('take', { by: 'owner' })).toEqual({ type: 'repeat', position: 1 });
});

it('tells nobody of a step before it is stored', async () => {
  const gate = gated();
  const hub = runtimeOn(gate.log);
  let answered = false;
  const outcome = hub.send('take', { by: 'owner' }).finally(() => (answered = true));
  await until('the write', () => gate.waiting);
  expect([await log.end(), hub.commits, answered]).toEqual([0, [], false]);
  gate.open();
  await outcome;
  expect(hub.commits).toHaveLength(1);
});

it('fires a timer on another hub, once, and ignores one of an earlier round', async () => {
  const first = runtimeOn(log);
  for (const [now, type] of [
    [1, 'take'],
    [2, 'leave'],
    [3, 'take'],
  ] as const) {
    first.world.now = () => now;
    await first.send(type, { by: 'owner' });
  }
  const [[stale], cancelled, [live]] = first.commits.map(({ record }) => record.timers);
  expect(cancelled).toEqual([]);
  const { send } = runtimeOn(log);
  expect(await send(stale.type, stale)).toMatchObject({ type: 'repeat' });
  expect(await send(live.type, live)).toMatchObject({ type: 'accepted' });
  expect(await send(live.type, live)).toMatchObject({ type: 'repeat' });
  expect(await stored()).toMatchObject({ state: 'free', timers: [] });
});

it('migrates an older actor on load, and leaves a newer one alone', async () => {
  const counted =
    (change: (count: number) => number): Chart['migrations'][number] =>
    ({ state, context }) => ({
      state,
      context: { ...(context as object), count: change((context as { count: number }).count) },
    });
  const older = runtimeOn(log);
  await older.send('count');
  const chart = { ...seatChart, migrations: [counted((count) => count + 4), counted((count) => count * 10)] };
  await runtimeOn(log, chart).send('count');
  await runtimeOn(log, chart).send('count');
  expect(await stored()).toMatchObject({ version: 3, context: { count: 52 } });
  expect(await older.send('count')).toEqual({
    type: 'unavailable',
    reason: expect.stringContaining('Upgrade this hub'),
  });
  expect(await log.end()).toBe(3);
});

it('turns letters away from a full queue at once, and only for that actor', async () => {
  const gate = gated();
  const { send } = runtimeOn(gate.log);
  const queued = Array.from({ length: 1000 }, () => send('take', { by: 'owner' }));
  expect(await send('count')).toEqual({ type: 'unavailable', reason: 'seat.a is too busy.' });
  expect(await send('leave', {}, 'seat.b')).toMatchObject({ type: 'refused' });
  gate.open();
  expect((await Promise.all(queued)).filter(({ type }) => type === 'unavailable')).toEqual([]);
  expect(await send('count')).toMatchObject({ type: 'accepted' });
});
