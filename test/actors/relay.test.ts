import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { createRelay } from '../../src/actors/relay.ts';
import type { World } from '../../src/actors/world.ts';
import type { BusLog } from '../../src/bus/log.ts';
import { createCoordinator } from '../../src/hub/coordinator.ts';
import { agentAddress } from '../../src/protocol/ids.ts';
import { DAY, SECOND } from '../../src/protocol/limits.ts';
import type { Letter, Outcome } from '../../src/protocol/records.ts';
import { openViews } from '../../src/views/views.ts';
import { readLog, startBus } from '../support/cluster.ts';
import { until } from '../support/processes.ts';
import { DEVICE } from '../support/story.ts';
import { letter, runtimeOn } from './seat.ts';

const AGENT = 'a000000000000001';

let log: BusLog;
beforeEach(async () => void ({ log } = await (await startBus()).connect()));

/** A hub that starts from nothing but the log, and acts only when the test sweeps. */
function hubAt(now: number) {
  const views = openViews(':memory:', { identity: 'test', end: 0 });
  onTestFinished(() => views.close());
  const deliver = vi.fn((each: Letter): Promise<Outcome> => coordinator.handle(each));
  const world: World = { ...runtimeOn(log).world, now: () => now, deliver };
  const coordinator = createCoordinator({ hub: `hub-${now}`, world, views, push() {} });
  async function sweep() {
    coordinator.absorb(await readLog(log));
    coordinator.sweep();
  }
  return { coordinator, views, deliver, sweep };
}

/** The agent's step is stored, and its hub dies before the letter to the channel leaves. */
async function enrolAndDie(): Promise<void> {
  const { coordinator, deliver } = hubAt(0);
  await coordinator.handle(letter('create', { by: 'owner' }, 'channel.general'));
  deliver.mockReturnValue(new Promise(() => {}));
  const fields = {
    account: 'build',
    name: 'laptop',
    device: DEVICE,
    displayName: 'laptop',
    serves: ['general'],
  };
  await coordinator.handle(letter('enrol', fields, agentAddress(AGENT)));
}

it('sends what a dead hub left, after a grace, and never again once there is a receipt', async () => {
  await enrolAndDie();
  const early = hubAt(SECOND - 1);
  await early.sweep();
  expect(early.deliver).not.toHaveBeenCalled();
  expect(early.views.snapshots.channel('general')?.context.agents).toEqual([]);

  const heir = hubAt(SECOND);
  await until('a receipt', async () => (await heir.sweep(), heir.views.unsent(DAY).length === 0));
  expect(heir.views.snapshots.channel('general')?.context.agents).toMatchObject([{ id: AGENT }]);

  const later = hubAt(DAY);
  await later.sweep();
  expect(later.deliver).not.toHaveBeenCalled();
});

it('fires a timer that fell due while no hub ran, and not before it is due', async () => {
  await enrolAndDie();
  const early = hubAt(7 * DAY - 1);
  await early.sweep();
  expect(early.deliver.mock.calls.filter(([{ from }]) => from === 'clock')).toEqual([]);

  const { views, sweep } = hubAt(8 * DAY);
  await until('the timer', async () => (await sweep(), views.snapshots.agent(AGENT)?.state === 'gone'));
  expect(views.timersDue(100 * DAY)).toEqual([]);
});

it('tries a refused timer only once, but still fires its next round', async () => {
  const deliver = vi.fn(async (): Promise<Outcome> => ({ type: 'refused', position: 1, reason: 'Parked.' }));
  let due = 1;
  const agenda = { unsent: () => [], timersDue: () => [letter('xstate.after.term.seat.taken', { due })] };
  const relay = createRelay({ ...runtimeOn(log).world, deliver }, agenda);
  for (due of [1, 1, 2, 2]) {
    relay.sweep();
    await new Promise(setImmediate);
  }
  expect(deliver).toHaveBeenCalledTimes(2);
});

it('writes no receipt for a letter that did not arrive, and sends it again', async () => {
  let now = 0;
  const outgoing = { position: 7, letters: [letter('count')] };
  const deliver = vi.fn(async (): Promise<Outcome> => ({ type: 'unavailable', reason: 'No hub answers.' }));
  const world = {
    ...runtimeOn(log).world,
    deliver,
    now: () => now,
    sleep: async (pause: number) => void (now += pause),
  };
  const relay = createRelay(world, { unsent: () => [outgoing], timersDue: () => [] });
  await relay.forward(outgoing);
  deliver.mockClear().mockResolvedValue({ type: 'accepted', position: 8 });
  relay.sweep();
  expect([deliver.mock.calls.length, await log.end()]).toEqual([1, 0]);
  const receipt = await until('a receipt', () => (relay.sweep(), log.last('relay')));
  expect(receipt.record).toEqual({ type: 'receipt', delivered: [7] });
});
