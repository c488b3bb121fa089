// A task's shares: giving them, keeping them told, and handing their outcomes back to the lead.

import type { ShareEvent, ShareStanding, TaskEvent } from '../protocol/events.ts';
import { ANYONE, type Mention, mentionText, partAddress, partOf } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Report } from '../protocol/report.ts';
import type { Case } from '../protocol/tagged.ts';
import { addresses } from '../rules/intent.ts';
import { currentCard } from './card.ts';
import { type Change, type Letter, purge } from './effects.ts';
import { steeredBy } from './lease.ts';
import { withNotice, withStanding } from './listing.ts';
import { shelfOf, type TaskContext } from './task-context.ts';

type Given = TaskContext['shares'][number];

const toShare = (task: TaskContext, { number }: Given, event: ShareEvent): Letter => ({
  to: partAddress(partOf(task.id, 'share', number)),
  event,
});

const outstanding = (task: TaskContext) => task.shares.filter(({ outcome }) => outcome === null);

/** Every mention but the lead's own, which is the one that names it most closely. */
export function sharable(task: TaskContext): Mention[] {
  const lead = currentCard(task.lease.cards).agentName ?? '';
  const vagueness = ({ account, name }: Mention) => Number(name === null) + Number(account === ANYONE);
  const [own] = task.mentions
    .filter((mention) => addresses(mention, lead))
    .sort((a, b) => vagueness(a) - vagueness(b));
  return task.mentions.length < 2 ? [] : task.mentions.filter((mention) => mention !== own);
}

const standingOf = ({ lease, standing }: TaskContext, { to, lead }: Given): ShareStanding => ({
  revision: standing.revision,
  leaseTerm: lease.term,
  candidates: lease.candidates.filter(({ agent, name }) => agent !== lead && addresses(to, name)),
});

export function onReport(task: TaskContext, report: Report): Change<TaskContext> {
  const allowed = (to: Mention) => sharable(task).some((mention) => mentionText(mention) === mentionText(to));
  if (report.type !== 'share' || task.shares.length >= LIMITS.shares || !allowed(report.to)) {
    return { context: task, letters: [] };
  }
  const { to, title, brief: text, bundle } = report;
  const lead = String(task.lease.holder?.agent);
  const share: Given = { number: task.shares.length + 1, to, title, lead, outcome: null, handedBack: false };
  const request = { ...task.request, title, brief: { ...task.request.brief, text } };
  return {
    context: { ...task, shares: [...task.shares, share] },
    letters: [
      toShare(task, share, {
        type: 'open',
        request,
        standing: standingOf(task, share),
        shelf: task.lease.shelf,
        bundle,
      }),
    ],
  };
}

export function takeStanding(before: TaskContext, event: Case<TaskEvent, 'standing'>): Change<TaskContext> {
  const task = withStanding(before, event.standing);
  const told = task === before ? [] : outstanding(task);
  return {
    context: task,
    letters: told.map((share) =>
      toShare(task, share, { type: 'standing', standing: standingOf(task, share) }),
    ),
  };
}

export const takeShareOutcome = (
  task: TaskContext,
  { number, outcome }: Case<TaskEvent, 'share-ended'>,
): Change<TaskContext> => ({
  context: {
    ...task,
    shares: task.shares.map((share) =>
      share.number === number ? { ...share, outcome: share.outcome ?? outcome } : share,
    ),
  },
  letters: [],
});

/** The outcomes become the lead's next turn. As steering they arrive once, and reach a successor too. */
export function handedBack(task: TaskContext): TaskContext {
  const numbers = task.shares.filter((share) => !share.handedBack).map(({ number }) => number);
  return {
    ...task,
    shares: task.shares.map((share) => ({ ...share, handedBack: true })),
    lease: { ...steeredBy(task.lease, numbers.length > 0 ? [{ shares: numbers }] : []), resting: false },
  };
}

export const stopShares = (task: TaskContext): Change<TaskContext> => ({
  context: task,
  letters: outstanding(task).map((share) => toShare(task, share, { type: 'stop' })),
});

export function withUnsharedNotice(task: TaskContext): TaskContext {
  const given = new Set(task.shares.map(({ to }) => mentionText(to)));
  const idle = sharable(task)
    .map(mentionText)
    .filter((mention) => !given.has(mention));
  const text = `${idle.join(', ')} got no share of this task. ${String(currentCard(task.lease.cards).agentName)} led it.`;
  return idle.length === 0 || task.notices.some((notice) => notice.text === text)
    ? task
    : withNotice(task, text);
}

export const hasSharedCommits = (task: TaskContext): boolean =>
  task.shares.some(({ outcome }) => outcome === null || outcome.bundle !== null);

/** Deletes every bundle of the task. What comes later goes on a new shelf, out of reach of a late repeat. */
export function emptyShelf(before: TaskContext): Change<TaskContext> {
  if (before.request.project === null) return { context: before, letters: [] };
  const task = { ...before, round: before.round + 1 };
  const shares = task.shares.map((share) => ({
    ...share,
    outcome: share.outcome && { ...share.outcome, bundle: null },
  }));
  return {
    context: { ...task, shares, lease: { ...task.lease, checkpoint: null, shelf: shelfOf(task) } },
    letters: [purge(before.lease.shelf)],
  };
}

export function dropCheckpoint(task: TaskContext): Change<TaskContext> {
  if (!hasSharedCommits(task)) return emptyShelf(task);
  const { checkpoint } = task.lease;
  return {
    context: { ...task, lease: { ...task.lease, checkpoint: null } },
    letters: checkpoint ? [purge(checkpoint.owner)] : [],
  };
}
