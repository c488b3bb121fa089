import { expect, it, vi } from 'vitest';
import { createExpiry } from '../../src/actors/expiry.ts';
import { SECOND } from '../../src/protocol/limits.ts';
import { startBus } from '../support/cluster.ts';
import { until } from '../support/processes.ts';
import { letter, runtimeOn } from './seat.ts';

const vigil = { key: 'lease', term: 20 * SECOND, onSilence: letter('leave') };

async function startWatch() {
  const bus = await startBus();
  const { log, connection } = await bus.connect();
  const deliver = vi.fn(async () => ({ type: 'repeat', position: 0 }) as const);
  async function startHub() {
    const expiry = createExpiry({ ...runtimeOn(log).world, deliver }, () => [vigil]);
    await expiry.tick(0);
    async function pass(seconds: number) {
      for (let second = 0; second < seconds; second++) await expiry.tick(SECOND);
    }
    return { expiry, pass };
  }
  return { bus, log, connection, deliver, startHub, ...(await startHub()) };
}

it('tells the actor after a term of silence, and each second until the lease is gone', async () => {
  const { expiry, pass, deliver } = await startWatch();
  await pass(19);
  expiry.heard('lease');
  await pass(19);
  expect(deliver).not.toHaveBeenCalled();
  await pass(2);
  expect(deliver.mock.calls).toEqual([[letter('leave')], [letter('leave')]]);
});

it('counts from zero after a start, and not the time in which the hub was frozen', async () => {
  const { pass, deliver, startHub } = await startWatch();
  await pass(19);
  const restarted = await startHub();
  await restarted.expiry.tick(3600 * SECOND);
  await restarted.pass(19);
  expect(deliver).not.toHaveBeenCalled();
  await restarted.pass(1);
  expect(deliver).toHaveBeenCalledOnce();
});

it('does not count while the bus is down, and gives nodes time to return', async () => {
  const { bus, log, pass, deliver } = await startWatch();
  await pass(19);
  await bus.server.stop('SIGKILL');
  await pass(2);
  await bus.restart();
  await until('the bus', () => log.end().then(() => true));
  await pass(13);
  expect(deliver).not.toHaveBeenCalled();
  await pass(1);
  expect(deliver).toHaveBeenCalledOnce();
});

it('sends nothing at all on the bus while heartbeats arrive', async () => {
  const { expiry, pass, connection, deliver } = await startWatch();
  const sent = connection.stats().outMsgs;
  for (let beat = 0; beat < 100; beat++) {
    await pass(5);
    expiry.heard('lease');
  }
  expect([connection.stats().outMsgs, deliver.mock.calls]).toEqual([sent, []]);
  await pass(10);
  expect(connection.stats().outMsgs).toBeGreaterThan(sent);
});
