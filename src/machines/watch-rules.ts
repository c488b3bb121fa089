// What each event changes about a watch.

import type { Stamped } from '../protocol/chart.ts';
import type { Duty, DutyOutcome, PullNews, Verdict } from '../protocol/duty.ts';
import type { ConfirmationEvent, WatchEvent } from '../protocol/events.ts';
import { partAddress, partOf, taskOfPart } from '../protocol/ids.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { currentCard, noted, withCurrent } from './card.ts';
import type { Change, Letter } from './effects.ts';
import { afresh } from './lease.ts';
import { endedFor, type Part } from './part.ts';
import { blankWatch, type WatchContext } from './watch-context.ts';
import { CHECK_COMMAND, nextDuty } from './watch-duty.ts';

type On<Type> = Stamped<Case<WatchEvent, Type>>;

const REMEMBERED_COMMENTS = 1000;

export const short = (commit: string): string => commit.slice(0, 8);

const withNote = (watch: WatchContext, note: string): WatchContext => ({
  ...watch,
  lease: { ...watch.lease, cards: withCurrent(watch.lease.cards, (card) => noted(card, note)) },
});

const withDuty = (watch: WatchContext, duty: Duty): WatchContext => ({
  ...watch,
  current: { number: watch.current.number + 1, duty },
});

const lookingAgain = (watch: WatchContext): WatchContext =>
  withDuty({ ...watch, sight: null }, { type: 'wait', for: 'sight' });

/** A check that fails again after it has passed is a new failure. */
const passed = (watch: WatchContext): WatchContext =>
  watch.rounds.cause?.startsWith('the check')
    ? { ...watch, rounds: { ...watch.rounds, cause: null, onCause: 0 } }
    : watch;

export const told = (
  watch: WatchContext,
  { run, request, ask, pull, opener, at }: On<'run'>,
): WatchContext => ({
  ...watch,
  run,
  request: { ...request, title: 'Watch the pull request' },
  ask,
  opener,
  pull: watch.pull ?? pull,
  createdAt: watch.createdAt || at,
});

export const tryAgain = (watch: WatchContext): WatchContext => ({
  ...watch,
  lease: afresh(watch.lease),
  rounds: blankWatch('').rounds,
  hindrance: null,
});

/** A new holder looks for itself. It takes over a fix, which may already have been pushed. */
export const forNewHolder = (watch: WatchContext): WatchContext =>
  watch.current.duty.type === 'fix' ? { ...watch, sight: null } : lookingAgain(watch);

export function takeNextDuty(watch: WatchContext): WatchContext {
  const duty = nextDuty(watch);
  if (duty.type !== 'fix' || (duty.cause === null && duty.feedback.length === 0))
    return withDuty(watch, duty);
  const { all, cause, onCause } = watch.rounds;
  const rounds =
    duty.cause === null
      ? { cause, onCause }
      : { cause: duty.cause, onCause: duty.cause === cause ? onCause + 1 : 1 };
  return withDuty({ ...watch, rounds: { ...rounds, all: all + 1 } }, duty);
}

export function heard(watch: WatchContext, { state, head, mergedAs, closedBecause }: PullNews): WatchContext {
  const ending = state === 'open' ? null : { state, head, mergedAs, closedBecause };
  return { ...watch, pull: watch.pull && { ...watch.pull, head }, ending: watch.ending ?? ending };
}

export function verdictOf(
  { lease }: Part,
  commit: string,
  { approves, text: body }: Case<DutyOutcome, 'reviewed'>,
): Verdict {
  const { agent, agentName } = currentCard(lease.cards);
  return { commit, approves, body, by: String(agent), name: String(agentName) };
}

function concluded(watch: WatchContext, outcome: DutyOutcome): WatchContext {
  const { duty } = watch.current;
  if (duty.type === 'check' && outcome.type === 'checked') {
    const checked = { commit: duty.commit, passed: outcome.passed, log: outcome.text };
    return { ...(outcome.passed && watch.rounds.cause === CHECK_COMMAND ? passed(watch) : watch), checked };
  }
  if (duty.type === 'fix' && outcome.type === 'fixed') {
    const handled = [...watch.handled, ...duty.feedback].slice(-REMEMBERED_COMMENTS);
    return { ...watch, handled, answered: Math.max(watch.answered, duty.repliesTo ?? watch.lease.delivered) };
  }
  if (duty.type === 'review' && outcome.type === 'reviewed') {
    return { ...watch, verdict: verdictOf(watch, duty.commit, outcome) };
  }
  if (duty.type === 'merge' && outcome.type === 'merged')
    return { ...watch, mergedBy: currentCard(watch.lease.cards).agentName };
  return duty.type === 'merge' && outcome.type === 'merge-refused'
    ? { ...watch, hindrance: { commit: duty.commit, why: outcome.reason } }
    : watch;
}

export function onReport(watch: WatchContext, report: Report): Change<WatchContext> {
  let context = watch;
  if (report.type === 'observed') {
    const { sight } = report;
    context = { ...heard(sight.checks === 'passed' ? passed(watch) : watch, sight), sight };
  }
  // Whatever took time is followed by a fresh look, so that no decision rests on an old one.
  if (report.type === 'did' && report.number === watch.current.number)
    context = lookingAgain(concluded(watch, report.outcome));
  return { context, letters: [] };
}

/** A watcher counts as a fixer from its permit on, since its push may land although it is never heard of again. */
export function permitted(watch: WatchContext, { agent, pushes }: On<'permit'>): WatchContext {
  const { number, duty } = watch.current;
  if (pushes === undefined || duty.type !== 'fix') return watch;
  const pushed = [...new Set([...duty.pushed, pushes])];
  return {
    ...watch,
    fixers: [...new Set([...watch.fixers, agent])],
    current: { number, duty: { ...duty, pushed, repliesTo: duty.repliesTo ?? watch.lease.delivered } },
  };
}

const toConfirmation = (watch: WatchContext, event: ConfirmationEvent): Letter[] => [
  { to: partAddress(partOf(taskOfPart(watch.id), 'confirmation', watch.confirmations)), event },
];

export function askForConfirmation(before: WatchContext): Change<WatchContext> {
  const { pull, verdict } = before;
  if (!pull || !verdict) return { context: before, letters: [] };
  const watch = { ...before, confirmations: before.confirmations + 1 };
  const request = { ...watch.request, title: `Confirm the watcher's fixes, up to ${short(verdict.commit)}` };
  const ask = { ...watch.ask, excluded: [verdict.by] };
  return {
    context: watch,
    letters: toConfirmation(watch, { type: 'open', request, ask, pull, commit: verdict.commit }),
  };
}

export const callOffConfirmation = (watch: WatchContext): Change<WatchContext> => ({
  context: watch,
  letters: toConfirmation(watch, { type: 'stop' }),
});

export function takeConfirmation(
  watch: WatchContext,
  { number, verdict, reason }: On<'confirmation-ended'>,
): WatchContext {
  const { duty } = watch.current;
  if (number !== watch.confirmations || duty.type !== 'await-confirmation') return watch;
  if (!verdict)
    return {
      ...watch,
      hindrance: {
        commit: duty.commit,
        why: `The watcher's fixes could not be confirmed, so the merge is left to a person. ${reason}`,
      },
    };
  return verdict.approves ? { ...watch, fixers: [] } : { ...watch, verdict };
}

export const confirmedByAdmin = (watch: WatchContext, { by, commit }: On<'confirm'>): WatchContext =>
  withNote({ ...watch, fixers: [] }, `${by} confirmed the watcher's fixes, up to ${short(commit)}.`);

export const ordered = (watch: WatchContext, { by, commit, agent }: On<'merge'>): WatchContext =>
  withNote(
    { ...watch, orders: watch.orders + 1, order: { number: watch.orders + 1, by, commit, agent } },
    `${by} asked to merge ${short(commit)}.`,
  );

export const orderFailed = (watch: WatchContext, reason: string): WatchContext =>
  withNote({ ...watch, order: null }, `It was not merged. ${reason}`);

export function concludedPull(watch: WatchContext, at: number): WatchContext {
  const { state, mergedAs, closedBecause } = watch.ending ?? {};
  const merged = `The pull request was merged${mergedAs ? ` as ${short(mergedAs)}` : ''}.`;
  return endedFor(
    { ...watch, order: null },
    state === 'merged'
      ? merged
      : `The pull request was closed without being merged. ${closedBecause ?? ''}`.trim(),
    at,
  );
}
