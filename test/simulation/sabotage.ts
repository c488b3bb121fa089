// Controls: each takes one guard out, and names the violation that histories of its mix must then find.
// One that names a deed or a fault has no other, and so finds it sooner.

import { assign, enqueueActions } from 'xstate';
import { trimHistory } from '../../src/hub/trim.ts';
import { admit } from '../../src/machines/channel-work.ts';
import { CHARTS } from '../../src/machines/charts.ts';
import { grant, isOwnLease, steeredBy } from '../../src/machines/lease.ts';
import { forNewHolder, told } from '../../src/machines/watch-rules.ts';
import { placeOf } from '../../src/views/chat-rows.ts';
import { MIXES } from './mixes.ts';

const leavesAGap = ({ context, event }) => event.first > context.lease.reported + 1;

export const SABOTAGE = {
  'the fence on reports': { guards: { mayNotReport: leavesAGap }, breaks: /^Old (epoch|run)/ },
  'the fence on permits': {
    fault: 'agent frozen past its lease as it finishes',
    guards: { holds: () => true },
    breaks: /^Two holders: .* got a permit/,
  },
  'the fence on an earlier run of the holder': {
    fault: 'agent replaced by its duplicate while away',
    weather: { 'call delayed': 0.2 },
    guards: { mayNotReport: (given) => leavesAGap(given) || !isOwnLease(given.context.lease, given.event) },
    breaks: /^Old run/,
  },
  'the check for a reply that came before': {
    deed: 'steer',
    weather: { 'letter repeated': 0.3 },
    actions: { steer: assign({ lease: ({ context, event }) => steeredBy(context.lease, event.replies) }) },
    breaks: /^Steering doubled/,
  },
  'the check for unread steering when a result comes': {
    deed: 'steer',
    weather: { 'every push dropped': 1 },
    guards: { finishes: ({ event }) => event.reports.at(-1).type === 'finished' },
    breaks: /^Steering lost/,
  },
  'the purge at the end of a task': { actions: { emptyShelf() {} }, breaks: /every checkpoint is purged/ },
  "the check of a mention's sender": {
    mix: 'origins',
    deed: "post from an agent's account",
    disguise: (event) => (event.type === 'mention' ? { ...event, author: 'owner', byMachine: false } : event),
    breaks: /^An agent's word/,
  },
  'the count of the ten places': {
    deed: 'ask more than ten',
    only: 'channel',
    actions: {
      answerMention: enqueueActions(({ context, event, enqueue }) => {
        const { channel, letter } = admit(context, event);
        enqueue.assign(channel);
        enqueue({ type: 'send', params: letter });
      }),
    },
    breaks: /^Over ten places/,
  },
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
  'the pin of a merge to its commit': {
    deed: 'push during a merge',
    mix: 'pulls',
    unpinned: true,
    breaks: /^Unreviewed/,
  },
  'the memory of comments that were handled': {
    deed: 'comment',
    fault: 'agent stopped cleanly',
    mix: 'pulls',
    actions: { lookAfresh: assign(({ context }) => ({ ...forNewHolder(context), handled: [] })) },
    breaks: /^Comment doubled/,
  },
  'the rule that a deploy which has started is never offered again': {
    fault: 'agent killed in mid-deploy',
    mix: 'deploys',
    only: 'deploy',
    guards: { hasStarted: () => false },
    actions: {
      grant: assign(({ context, event }) => ({ lease: grant(context.lease, event), started: false })),
    },
    breaks: /^Deployed twice/,
  },
  "the end of a deployer's lease with its permission": {
    deed: 'take the permission to deploy away',
    mix: 'deploys',
    only: 'deploy',
    guards: { holderIsBarred: () => false },
    breaks: /^No permission/,
  },
  "the memory of a target's last commit": {
    deed: 'merge, and deploy the head',
    mix: 'deploys',
    actions: {
      takeTurn: assign(({ event }) => ({ turn: { number: event.number, after: null, afterFailed: false } })),
    },
    breaks: /^Older after newer/,
  },
  'the steps that a trim keeps for the messages that they made': {
    async trim(log, views, now) {
      for (const { place } of views.history('general', undefined, 100))
        await log.remove(Math.floor(place / placeOf(1)));
      return trimHistory(log, views, now);
    },
    breaks: /^A trim has changed the messages/,
  },
};

const narrowed = (table, name?: string) => (name ? { [name]: table[name] } : table);

export function sabotaged({
  guards,
  actions,
  disguise = (event) => event,
  only,
  unpinned,
  trim,
  mix = 'tasks',
  deed,
  fault,
  weather,
}) {
  const usual = MIXES[mix];
  const charts = CHARTS.map((chart) =>
    only && only !== chart.kind
      ? chart
      : {
          ...chart,
          Event: chart.Event.transform(disguise),
          machine: chart.machine.provide({ guards, actions }),
        },
  );
  return {
    sabotage: { charts, unpinned, trim },
    mix: { ...usual, weather, deeds: narrowed(usual.deeds, deed), faults: narrowed(usual.faults, fault) },
  };
}
