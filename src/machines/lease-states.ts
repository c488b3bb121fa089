// The lease as states, for every chart whose work an agent holds. Such a chart keeps it in
// `context.lease`, and has states with the ids `done`, `failed` and `needsInput`.

import { assign, type EventObject } from 'xstate';
import { SECOND } from '../protocol/limits.ts';
import type { Report } from '../protocol/report.ts';
import { applying, type Change, ignored, purge, refused } from './effects.ts';
import * as rules from './lease.ts';
import type { Lease, On } from './lease.ts';

export const fenced = refused('This lease is not yours any more.');
const notOffered = refused('This work is not on offer to you.');

/** While nobody holds the work. */
export const seeking = {
  id: 'seeking',
  initial: 'waiting',
  always: { guard: 'isExhausted', actions: 'explainExhaustion', target: '#needsInput' },
  on: {
    claim: [{ guard: 'isOffered', actions: 'grant', target: '#held' }, notOffered],
  },
  states: {
    waiting: {
      description: 'No agent can take it',
      always: [
        { guard: 'hasHolder', target: 'lost' },
        { guard: 'hasTaker', target: 'offered' },
      ],
    },
    offered: {
      initial: 'toPreferred',
      always: { guard: 'hasNoTaker', target: 'waiting' },
      states: {
        toPreferred: {
          always: { guard: 'nobodyIsPreferred', target: 'toAll' },
          after: { preferredSilence: { target: 'toAll' } },
          on: { claim: [{ guard: 'isFirstInLine', actions: 'grant', target: '#held' }, notOffered] },
        },
        toAll: {},
      },
    },
    lost: {
      description: 'The lease expired. The others are offered the work, and the holder may still return',
      always: { guard: 'holderIsBarred', actions: 'revoke', target: 'waiting' },
      on: { claim: { guard: 'mayResume', actions: 'resume', target: '#held' } },
    },
  },
} as const;

/** While an agent holds it. A chart adds its own working states. */
export const held = {
  id: 'held',
  always: { guard: 'holderIsBarred', actions: 'revoke', target: '#seeking' },
  on: {
    claim: [{ guard: 'mayResume', actions: 'resume' }, { guard: 'isRepeatedClaim', ...ignored }, notOffered],
    decline: ignored,
    permit: [{ guard: 'holds', actions: 'permit' }, fenced],
    silence: { guard: 'isCurrentEpoch', target: '#seeking.lost' },
    report: [
      { guard: 'isRepeatedReport', ...ignored },
      { guard: 'mayNotReport', ...fenced },
      { guard: 'finishes', actions: ['record', 'release'], target: '#done' },
      { guard: 'failsForGood', actions: ['record', 'release'], target: '#failed' },
      { guard: 'needsPerson', actions: ['record', 'release'], target: '#needsInput' },
      { guard: 'givesUp', actions: ['record', 'release'], target: '#seeking' },
      { actions: 'record' },
    ],
  },
} as const;

export const planningThenWorking = {
  planning: { always: { guard: 'isWorking', target: 'working' } },
  working: {},
} as const;

/** For the chart's root: what holds in every other state. */
export const leaseEvents = {
  claim: notOffered,
  decline: { actions: 'decline' },
  permit: fenced,
  report: [{ guard: 'isRepeatedReport', ...ignored }, fenced],
  silence: ignored,
  kept: { actions: 'noteKept' },
  steer: { actions: 'steer' },
} as const;

export const leaseDelays = { preferredSilence: 2 * SECOND };

/**
 * The actions and guards that those states name. The states say which event each of them gets. `onReport` is
 * what a report means to the chart, beyond its lease.
 */
export function leaseLogic<Context extends { lease: Lease }, Event extends EventObject>(
  onReport: (context: Context, report: Report) => Change<Context> = (context) => ({ context, letters: [] }),
) {
  const record = (start: Context, batch: On<'report'>) =>
    rules.unseen(start.lease, batch).reduce<Change<Context>>(
      ({ context, letters }, report) => {
        const lease = rules.take(context.lease, report);
        const { checkpoint } = context.lease;
        const superseded =
          checkpoint && checkpoint.owner !== lease.checkpoint?.owner ? [purge(checkpoint.owner)] : [];
        const changed = onReport({ ...context, lease }, report);
        return { context: changed.context, letters: [...letters, ...superseded, ...changed.letters] };
      },
      { context: start, letters: [] },
    );
  const change = <Given>(rule: (lease: Lease, event: Given) => Lease) =>
    assign<Context, Event, undefined, Event, never>(({ context, event }) => ({
      ...context,
      lease: rule(context.lease, event as unknown as Given),
    }));
  const when =
    <Given>(rule: (lease: Lease, event: Given) => boolean) =>
    ({ context, event }: { context: Context; event: Event }) =>
      rule(context.lease, event as unknown as Given);

  return {
    actions: {
      grant: change(rules.grant),
      resume: change(rules.resume),
      release: change(rules.release),
      revoke: change(rules.revoke),
      decline: change(rules.decline),
      undecline: change(rules.undecline),
      record: applying<Context, Event>()(record),
      permit: change(rules.permit),
      steer: change(rules.steer),
      noteKept: change(rules.noteKept),
      afresh: change(rules.afresh),
      explainExhaustion: change((lease, event: { at: number }) =>
        rules.release({ ...lease, reason: rules.exhaustion(lease) }, event),
      ),
    },
    guards: {
      hasHolder: when((lease) => lease.holder !== null),
      hasTaker: when((lease) => rules.takers(lease).length > 0),
      hasNoTaker: when((lease) => rules.takers(lease).length === 0),
      nobodyIsPreferred: when(rules.nobodyIsPreferred),
      isOffered: when((lease, claim: On<'claim'>) => rules.mayClaim(rules.eligible(lease), lease, claim)),
      isFirstInLine: when((lease, claim: On<'claim'>) =>
        rules.mayClaim(rules.firstInLine(lease), lease, claim),
      ),
      isRepeatedClaim: when((lease, claim: On<'claim'>) =>
        rules.holds(lease, { ...claim, epoch: claim.epoch + 1 }),
      ),
      mayResume: when(rules.mayResume),
      holds: when(rules.holds),
      holderIsBarred: when(rules.holderBarred),
      isCurrentEpoch: when((lease, { epoch }: On<'silence'>) => epoch === lease.epoch),
      isRepeatedReport: when(rules.alreadyReported),
      mayNotReport: when((lease, batch: On<'report'>) => !rules.mayReport(lease, batch)),
      finishes: when((lease, batch: On<'report'>) => rules.endsWith(lease, batch, 'finished')),
      failsForGood: when((_, batch: On<'report'>) => rules.givesUp(batch) === 'fatal'),
      needsPerson: when(
        (lease, batch: On<'report'>) =>
          rules.givesUp(batch) === 'needs-person' || rules.endsWith(lease, batch, 'asked'),
      ),
      givesUp: when((_, batch: On<'report'>) => rules.givesUp(batch) !== null),
      isExhausted: when((lease) => rules.exhaustion(lease) !== null),
      isWorking: when((lease) => lease.working),
      hasNewReplies: when((lease, event: On<'steer'>) => rules.newReplies(lease, event).length > 0),
    },
  };
}
