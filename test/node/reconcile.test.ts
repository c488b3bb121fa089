import { expect, it } from 'vitest';
import { reconcile } from '../../src/node/reconcile.ts';

const part = 'task.one';
const lease = (epoch, more = {}) => ({ leases: [{ part, epoch, boot: 'mine', lapsed: false, ...more }] });
const offer = (epoch) => ({ offers: [{ part, epoch }] });
const running = (epoch) => [{ part, epoch, runs: ['mine'], running: true }];
const resting = (epoch) => [{ part, epoch, runs: ['earlier'], running: false }];

it.each([
  ['an offer', offer(0), [], ['consider']],
  ['a new lease', lease(1), [], ['start']],
  ['a lease that runs', lease(1), running(1), ['update']],
  ['a lease that has lapsed', lease(1, { lapsed: true }), running(1), ['reclaim', 'update']],
  ['a lease of an earlier run', lease(1, { boot: 'earlier' }), resting(1), ['reclaim']],
  ['a lease that a duplicate has taken', lease(1, { boot: 'other' }), running(1), ['stop']],
  ['files of a lease that a duplicate has taken', lease(1, { boot: 'other' }), resting(1), ['retire']],
  ['a lease that is gone', {}, running(1), ['stop']],
  ['a lease that was stopped and offered again', offer(1), running(1), ['stop']],
  ['a newer lease on what still runs', lease(2), running(1), ['stop']],
  ['files of work that needs a person', { parked: [{ part, epoch: 1 }] }, resting(1), []],
  ['files that nobody wants', {}, resting(1), ['retire']],
  ['files of work that it gave up, and is offered again', offer(1), resting(1), ['consider']],
  ['files of work that it gave up, and has again', lease(2), resting(1), ['start']],
  ['files of work that another has had since', offer(2), resting(1), ['retire']],
])('answers %s', (_, wanted, known, moves) => {
  expect(
    reconcile({ offers: [], leases: [], parked: [], ...wanted }, known, 'mine').map(({ type }) => type),
  ).toEqual(moves);
});
