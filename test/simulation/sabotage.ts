// Controls: each takes one guard out, and names the violation that histories of its mix must then find.
import { assign } from 'xstate';
import { CHARTS } from '../../src/machines/charts.ts';
import { grant, isOwnLease, steeredBy } from '../../src/machines/lease.ts';
import { forNewHolder, told } from '../../src/machines/watch-rules.ts';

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
  'the exclusion of authors from a watch': {
    mix: 'pulls',
    actions: {
      takeRun: assign(({ context, event }) =>
        told(context, { ...event, ask: { ...event.ask, excluded: [] } }),
      ),
    },
    breaks: /^Own work: .* watches/,
  },
  "the record of a watcher's pushes": {
    mix: 'fixes',
    only: 'watch',
    actions: { permit() {} },
    breaks: /^Own work: .* merged/,
  },
  'the pin of a merge to its commit': { mix: 'pulls', unpinned: true, breaks: /^Unreviewed/ },
  'the memory of comments that were handled': {
    mix: 'pulls',
    actions: { lookAfresh: assign(({ context }) => ({ ...forNewHolder(context), handled: [] })) },
    breaks: /^Comment doubled/,
  },
  'the rule that a deploy which has started is never offered again': {
    mix: 'deploys',
    only: 'deploy',
    guards: { hasStarted: () => false },
    actions: {
      grant: assign(({ context, event }) => ({ lease: grant(context.lease, event), started: false })),
    },
    breaks: /^Deployed twice/,
  },
  "the end of a deployer's lease with its permission": {
    mix: 'deploys',
    only: 'deploy',
    guards: { holderIsBarred: () => false },
    breaks: /^No permission/,
  },
  "the memory of a target's last commit": {
    mix: 'deploys',
    actions: { takeTurn: assign(({ event }) => ({ turn: { number: event.number, after: null } })) },
    breaks: /^Older after newer/,
  },
};

export const sabotaged = ({ guards, actions, only, unpinned }) => ({
  unpinned,
  charts: CHARTS.map((chart) =>
    only && only !== chart.kind ? chart : { ...chart, machine: chart.machine.provide({ guards, actions }) },
  ),
});
