import { z } from 'zod';
import { Ask, Request, Standing, type TaskEvent } from '../protocol/events.ts';
import { ANYONE, channelAddress } from '../protocol/ids.ts';
import type { Case } from '../protocol/tagged.ts';
import { noted, withCurrent } from './card.ts';
import type { Letter } from './effects.ts';
import { blankLease, Lease, release } from './lease.ts';

const NOTICES = 10;

export const TaskContext = z.object({
  id: z.string(),
  createdAt: z.number(),
  request: Request,
  ask: Ask,
  /** What the channel was last told. Of two, the higher revision wins. */
  status: z.object({ revision: z.int(), need: z.enum(['place', 'idle', 'ended']) }),
  /** What the channel last said, apart from what the lease keeps. */
  standing: Standing.omit({ candidates: true, leaseTerm: true }),
  lease: Lease,
  /** What Muster has said in the channel about this task. */
  notices: z.array(z.object({ number: z.int(), text: z.string() })),
});
export type TaskContext = z.infer<typeof TaskContext>;

export const blankTask = (id: string): TaskContext => ({
  id,
  createdAt: 0,
  request: {
    channel: '',
    requester: null,
    title: '',
    project: null,
    brief: { instruction: '', prefix: '', text: '', suffix: '' },
  },
  ask: { addressed: [], project: null, needs: [], profile: null },
  status: { revision: 0, need: 'place' },
  standing: { revision: -1, placed: null, widenable: false, notify: [] },
  lease: blankLease,
  notices: [],
});

export function withStanding(
  task: TaskContext,
  { candidates, leaseTerm, ...standing }: Standing,
): TaskContext {
  if (standing.revision <= task.standing.revision) return task;
  return { ...task, standing, lease: { ...task.lease, candidates, term: leaseTerm } };
}

export function opened(task: TaskContext, event: Case<TaskEvent, 'open'>, at: number): TaskContext {
  const cards = withCurrent(task.lease.cards, (card) => event.notes.reduce(noted, card));
  const { request, ask } = event;
  return withStanding(
    { ...task, createdAt: at, request, ask, lease: { ...task.lease, cards } },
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

export const endedFor = (task: TaskContext, reason: string, at: number): TaskContext => ({
  ...task,
  lease: release({ ...task.lease, reason }, { at }),
});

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
