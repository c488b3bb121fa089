import { z } from 'zod';
import { Ask, Standing, type TaskEvent } from '../protocol/events.ts';
import { ANYONE, channelAddress, Mention } from '../protocol/ids.ts';
import type { Case } from '../protocol/tagged.ts';
import { Share } from '../protocol/wanted.ts';
import { noted, withCurrent } from './card.ts';
import type { Letter } from './effects.ts';
import { blankPart, endedFor, Part } from './part.ts';

const NOTICES = 10;

export const TaskContext = Part.extend({
  /** As they were written. Widening changes whom the task asks for, and not these. */
  mentions: z.array(Mention),
  /** `lead` is the agent that gave the share, which is no candidate for it. */
  shares: z.array(Share.extend({ lead: z.string() })),
  /** How often the task's shelf has been emptied. */
  round: z.int(),
  ask: Ask,
  /** What the channel was last told. Of two, the higher revision wins. */
  status: z.object({ revision: z.int(), need: z.enum(['place', 'idle', 'ended']) }),
  /** What the channel last said, apart from what the lease keeps. */
  standing: Standing.omit({ candidates: true, leaseTerm: true }),
  /** What Muster has said in the channel about this task. */
  notices: z.array(z.object({ number: z.int(), text: z.string() })),
});
export type TaskContext = z.infer<typeof TaskContext>;

export const blankTask = (id: string): TaskContext => ({
  ...blankPart(id),
  mentions: [],
  shares: [],
  round: 0,
  ask: { addressed: [], project: null, needs: [], profile: null },
  status: { revision: 0, need: 'place' },
  standing: { revision: -1, placed: null, widenable: false, notify: [] },
  notices: [],
});

export function withStanding(
  task: TaskContext,
  { candidates, leaseTerm, ...standing }: Standing,
): TaskContext {
  if (standing.revision <= task.standing.revision) return task;
  return { ...task, standing, lease: { ...task.lease, candidates, term: leaseTerm } };
}

export const shelfOf = ({ id, round }: TaskContext): string => `shelf.${id}-${round}`;

export function opened(task: TaskContext, event: Case<TaskEvent, 'open'>, at: number): TaskContext {
  const cards = withCurrent(task.lease.cards, (card) => event.notes.reduce(noted, card));
  const { request, ask } = event;
  const lease = { ...task.lease, cards, shelf: shelfOf(task) };
  return withStanding(
    { ...task, createdAt: at, request, ask, mentions: ask.addressed, lease },
    event.standing,
  );
}

export const withNotice = (task: TaskContext, text: string): TaskContext => ({
  ...task,
  notices: [...task.notices, { number: (task.notices.at(-1)?.number ?? 0) + 1, text }].slice(-NOTICES),
});

/** A notice that mentions the requester and the channel's notify list. */
export function alerting(task: TaskContext, text: string): TaskContext {
  const people = new Set([task.request.requester ?? [], task.standing.notify].flat());
  return withNotice(task, [...[...people].map((handle) => `@${handle}`), text].join(' '));
}

export function stoppedForAge(task: TaskContext, at: number): TaskContext {
  const reason = 'This task was stopped after waiting for 7 days.';
  return alerting(endedFor(task, reason, at), reason);
}

export const needing = (task: TaskContext, need: TaskContext['status']['need']): TaskContext => ({
  ...task,
  status: { revision: task.status.revision + 1, need },
});

export const widened = (task: TaskContext): TaskContext =>
  needing({ ...task, ask: { ...task.ask, addressed: [{ account: ANYONE, name: null }] } }, task.status.need);

export const statusLetter = ({ id, request, status, ask }: TaskContext): Letter => ({
  to: channelAddress(request.channel),
  event: { type: 'task-status', task: id, ...status, ask },
});
