// Controls: each takes one guard out of the charts, and names the violation that the simulation must then find.
import { assign } from 'xstate';
import { CHARTS } from '../../src/machines/charts.ts';
import { isOwnLease, steeredBy } from '../../src/machines/lease.ts';

const leavesAGap = ({ context, event }) => event.first > context.lease.reported + 1;

export const SABOTAGE = {
  'the fence on reports': { guards: { mayNotReport: leavesAGap }, breaks: /^Old (epoch|run)/ },
  'the fence on permits': { guards: { holds: () => true }, breaks: /^Two holders: .* got a permit/ },
  'the fence on an earlier run of the holder': {
    guards: { mayNotReport: (given) => leavesAGap(given) || !isOwnLease(given.context.lease, given.event) },
    breaks: /^Old run/,
  },
  'the check for a reply that came before': {
    actions: { steer: assign({ lease: ({ context, event }) => steeredBy(context.lease, event.replies) }) },
    breaks: /^Steering doubled/,
  },
  'the check for unread steering when a result comes': {
    guards: { finishes: ({ event }) => event.reports.at(-1).type === 'finished' },
    breaks: /^Steering lost/,
  },
  'the purge at the end of a task': { actions: { emptyShelf() {} }, breaks: /every checkpoint is purged/ },
};

export const sabotaged = ({ guards, actions }) =>
  CHARTS.map((chart) => ({ ...chart, machine: chart.machine.provide({ guards, actions }) }));
