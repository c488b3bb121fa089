// The rules of a lease, as pure functions. `lease-states.ts` puts them into a chart.

import { z } from 'zod';
import { Candidate } from '../protocol/advert.ts';
import { Spent } from '../protocol/budget.ts';
import type { Stamped } from '../protocol/chart.ts';
import type { LeaseEvent } from '../protocol/events.ts';
import { LEASE_TERM, LIMITS } from '../protocol/limits.ts';
import { Blob } from '../protocol/prose.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { type Reply, Steering } from '../protocol/wanted.ts';
import { NOTHING, settled, spend } from '../rules/spending.ts';
import { blankCard, Card, cardsFor, currentCard, noted, reported, withCurrent } from './card.ts';

export const Lease = z.object({
  /** Rises with each grant. Whatever carries an older one is refused. */
  epoch: z.int(),
  term: z.number(),
  /** Kept while the lease is lost, so that the holder can return. */
  holder: z.object({ agent: z.string(), boot: z.string() }).nullable(),
  /** How many reports of this epoch have been taken. */
  reported: z.int(),
  /** The holder's engine has used a tool. */
  working: z.boolean(),
  /** Its engine has answered everything, and it waits for its shares. */
  resting: z.boolean(),
  grants: z.int(),
  attempts: z.int(),
  candidates: z.array(Candidate),
  declines: z.record(z.string(), z.string()),
  /** After a retry the agent that had the work goes first, since it has the files. */
  favourite: z.string().nullable(),
  /** Set once the work has waited an hour, until it is next held or retried. */
  waitingSince: z.number().nullable(),
  steering: z.array(Steering),
  /** How much of the steering the holder's engine has, and the most that any engine has had. */
  steered: z.int(),
  delivered: z.int(),
  cards: z.array(Card),
  /** What a successor starts from, and where such bundles are kept. */
  checkpoint: Blob.nullable(),
  shelf: z.string(),
  /** The holders whose work has left their computers, and the last commits that they were permitted to push. */
  authors: z.array(z.string()),
  permitted: z.array(z.string()),
  spent: Spent,
  /** What its task had spent when this part last stopped at the cap, which then counts from there. */
  cappedAt: Spent,
  /** What a session last asked, for a successor that gets the answer. */
  question: z.string().nullable(),
  /** Why the work ended as it did. */
  reason: z.string().nullable(),
});
export type Lease = z.infer<typeof Lease>;

export type On<Type> = Stamped<Case<LeaseEvent, Type>>;
type Speaker = { agent: string; boot: string; epoch: number };

export const blankLease: Lease = {
  epoch: 0,
  term: LEASE_TERM.usual,
  holder: null,
  reported: 0,
  working: false,
  resting: false,
  grants: 0,
  attempts: 0,
  candidates: [],
  favourite: null,
  waitingSince: null,
  declines: {},
  steering: [],
  steered: 0,
  delivered: 0,
  cards: [blankCard(1)],
  checkpoint: null,
  shelf: '',
  authors: [],
  permitted: [],
  spent: NOTHING,
  cappedAt: NOTHING,
  question: null,
  reason: null,
};

const candidate = (lease: Lease, agent: string | undefined) =>
  lease.candidates.find((each) => each.agent === agent);

/** An offer stands for each of these, also after it declines: it may claim once its reason has passed. */
export const eligible = (lease: Lease): Candidate[] =>
  lease.candidates.filter(({ obstacle }) => obstacle === null);

export const takers = (lease: Lease): Candidate[] =>
  eligible(lease).filter(({ agent }) => !(agent in lease.declines));

const rankOf = (lease: Lease, { agent, rank }: Candidate) => (agent === lease.favourite ? -1 : rank);

/** Those who get the work before the others are asked. */
export function firstInLine(lease: Lease): Candidate[] {
  const best = Math.min(...takers(lease).map((each) => rankOf(lease, each)));
  return eligible(lease).filter((each) => rankOf(lease, each) <= best);
}

export const nobodyIsPreferred = (lease: Lease): boolean =>
  new Set(takers(lease).map((each) => rankOf(lease, each))).size <= 1;

export const mayClaim = (offered: Candidate[], lease: Lease, claim: Speaker): boolean =>
  claim.epoch === lease.epoch && offered.some(({ agent }) => agent === claim.agent);

export const isOwnLease = (lease: Lease, { agent, epoch }: Speaker): boolean =>
  lease.holder?.agent === agent && lease.epoch === epoch;

/** Fencing: only the holder's current run, in the current epoch, is listened to. */
export const holds = (lease: Lease, speaker: Speaker): boolean =>
  isOwnLease(lease, speaker) && lease.holder?.boot === speaker.boot;

/** A run takes the lease only from the run that it knows of, so a late claim cannot take it from a newer one. */
export const mayResume = (lease: Lease, claim: On<'claim'>): boolean =>
  holds(lease, claim) || holds(lease, { ...claim, boot: claim.replaces ?? claim.boot });

export const holderBarred = (lease: Lease): boolean =>
  lease.holder !== null && (candidate(lease, lease.holder.agent)?.barred ?? true);

export function grant(lease: Lease, { agent, boot, at }: On<'claim'>): Lease {
  return {
    ...lease,
    epoch: lease.epoch + 1,
    grants: lease.grants + 1,
    holder: { agent, boot },
    spent: settled(lease.spent),
    reported: 0,
    steered: 0,
    working: false,
    resting: false,
    declines: {},
    favourite: null,
    waitingSince: null,
    cards: cardsFor(release(lease, { at }).cards, agent, candidate(lease, agent)?.name ?? agent, at),
  };
}

/** The holder is back, or has restarted. The epoch goes on, and its earlier run is fenced. */
export const resume = (lease: Lease, { agent, boot }: On<'claim'>): Lease => ({
  ...lease,
  holder: { agent, boot },
  declines: {},
  waitingSince: null,
});

export const release = (lease: Lease, { at }: { at: number }): Lease => ({
  ...lease,
  holder: null,
  cards: withCurrent(lease.cards, (card) => (card.agent ? { ...card, endedAt: card.endedAt ?? at } : card)),
});

export function revoke(lease: Lease, event: { at: number }): Lease {
  const why = candidate(lease, lease.holder?.agent)?.obstacle ?? 'is no longer on the roster';
  const cards = withCurrent(lease.cards, (card) =>
    noted(card, `${String(card.agentName)} ${why}, so its lease ended.`),
  );
  return release({ ...lease, cards }, event);
}

export const decline = (lease: Lease, { agent, epoch, reason }: On<'decline'>): Lease =>
  epoch === lease.epoch && candidate(lease, agent)
    ? { ...lease, declines: { ...lease.declines, [agent]: reason } }
    : lease;

export function undecline(lease: Lease, { agent }: On<'claim'>): Lease {
  const { [agent]: _, ...declines } = lease.declines;
  return { ...lease, declines };
}

export const unseen = (lease: Lease, { first, reports }: On<'report'>): Report[] =>
  reports.slice(lease.reported + 1 - first);

/** Also true once the lease has ended, since the answer to a last report can be lost. */
export const alreadyReported = (lease: Lease, batch: On<'report'>): boolean =>
  (lease.holder ? holds(lease, batch) : batch.epoch === lease.epoch) &&
  batch.first + batch.reports.length - 1 <= lease.reported;

export const mayReport = (lease: Lease, batch: On<'report'>): boolean =>
  holds(lease, batch) && batch.first <= lease.reported + 1;

const authored = (lease: Lease): Lease => ({
  ...lease,
  authors: [...new Set([...lease.authors, String(lease.holder?.agent)])],
});

export const permit = (lease: Lease, { pushes }: On<'permit'>): Lease =>
  pushes === undefined
    ? lease
    : { ...authored(lease), permitted: [...new Set([...lease.permitted, pushes])].slice(-2 * LIMITS.grants) };

export function take(lease: Lease, report: Report): Lease {
  const next = {
    ...lease,
    reported: lease.reported + 1,
    cards: withCurrent(lease.cards, (card) => reported(card, report)),
  };
  if (report.type === 'working') return { ...next, working: true };
  if (report.type === 'spent') return { ...next, spent: spend(lease.spent, report.usage) };
  if (report.type === 'capped') return { ...next, cappedAt: report.spent };
  if (report.type === 'resting')
    return { ...next, working: true, resting: lease.steered >= lease.steering.length };
  if (report.type === 'share' && report.bundle) return authored(next);
  if ('bundle' in report && report.bundle) return { ...authored(next), checkpoint: report.bundle };
  if (report.type === 'steered') {
    const steered = Math.min(Math.max(lease.steered, report.upTo), lease.steering.length);
    return { ...next, steered, delivered: Math.max(lease.delivered, steered) };
  }
  if (report.type === 'asked' && lease.steered >= lease.steering.length)
    return { ...next, question: report.question, reason: `Its agent asks: ${report.question}` };
  if (report.type !== 'gave-up') return next;
  if (report.cause === 'crashed') return { ...next, attempts: lease.attempts + 1 };
  if (report.cause !== 'withdrawn') return { ...next, reason: report.reason };
  return { ...next, declines: { [String(lease.holder?.agent)]: report.reason } };
}

const record = (lease: Lease, batch: On<'report'>): Lease => unseen(lease, batch).reduce(take, lease);

/** A result or a question does not end the work while there is steering that the engine has not had. */
export const endsWith = (lease: Lease, batch: On<'report'>, type: 'finished' | 'asked'): boolean =>
  batch.reports.at(-1)?.type === type && record(lease, batch).steered >= lease.steering.length;

export function givesUp(batch: On<'report'>): Case<Report, 'gave-up'>['cause'] | null {
  const last = batch.reports.at(-1);
  return last?.type === 'gave-up' ? last.cause : null;
}

/** Why trying again is a matter for a person, if it is. */
export function exhaustion(lease: Lease): string | null {
  if (lease.attempts >= LIMITS.attempts) return `The engine failed in ${LIMITS.attempts} attempts.`;
  if (lease.grants >= LIMITS.grants)
    return `The work was granted ${LIMITS.grants} times without finishing. ${currentCard(lease.cards).notes.at(-1) ?? ''}`.trim();
  return null;
}

export const afresh = (lease: Lease): Lease => ({
  ...lease,
  grants: 0,
  attempts: 0,
  declines: {},
  reason: null,
  favourite: currentCard(lease.cards).agent,
  waitingSince: null,
});

export const repliesIn = (steering: readonly Steering[]): Reply[] =>
  steering.filter((each) => 'message' in each);

/** A reply that was resent through another hub can be in one event twice. */
export function newReplies(lease: Lease, { replies }: On<'steer'>): Reply[] {
  const known = new Set(repliesIn(lease.steering).map(({ message }) => message));
  return replies.filter(({ message }) => !known.has(message) && known.add(message));
}

export const steeredBy = (lease: Lease, more: readonly Steering[]): Lease =>
  more.length === 0 ? lease : { ...lease, steering: [...lease.steering, ...more], resting: false };

export const steer = (lease: Lease, event: On<'steer'>): Lease => steeredBy(lease, newReplies(lease, event));

export function noteKept(lease: Lease, { agent, note }: On<'kept'>): Lease {
  const own = lease.cards.findLast((card) => card.agent === agent);
  return { ...lease, cards: lease.cards.map((card) => (card === own ? noted(card, note) : card)) };
}
