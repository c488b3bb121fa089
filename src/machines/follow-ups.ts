// The adjacent work that a task's sessions name.

import { channelAddress, messageOf, offspringOf } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { NamedFollowUp } from '../protocol/origin.ts';
import type { Change } from './effects.ts';
import type { Part } from './part.ts';
import { TaskContext } from './task-context.ts';

type Listed = TaskContext['followUps'][number];

/** Sessions that name theirs at the same moment can each be let past the limit that their nodes keep. */
const MOST_KEPT = LIMITS.namedFollowUps + LIMITS.shares;

export const mayNameFollowUps = ({ request }: Part): boolean => request.origin?.type !== 'follow-up';

/** The task of a follow-up's newest sending. One that the channel refused stays refused, so each has its own. */
export const taskOfFollowUp = (task: string, number: number, sendings: number): string =>
  offspringOf(task, sendings * LIMITS.followUps + number);

export function sendFollowUp(
  before: TaskContext,
  { number, sending }: { number: number; sending: number },
): Change<TaskContext> {
  const { id, request, ask, followUps } = before;
  const named = followUps[number - 1];
  if (!named || named.refusal !== null || sending !== named.sendings + 1)
    return { context: before, letters: [] };
  const event = {
    type: 'mention',
    message: messageOf(taskOfFollowUp(id, number, sending)),
    author: null,
    byMachine: false,
    title: named.title,
    text: named.brief,
    addressed: ask.addressed,
    project: ask.project,
    profile: ask.profile,
    origin: { type: 'follow-up', task: id },
  } as const;
  return {
    context: { ...before, followUps: followUps.with(number - 1, { ...named, sendings: sending }) },
    letters: [{ to: channelAddress(request.channel), event }],
  };
}

function whyRefused(task: TaskContext): string | null {
  if (!mayNameFollowUps(task)) return 'A follow-up opens none of its own.';
  return task.followUps.length < LIMITS.followUps
    ? null
    : `A task has at most ${LIMITS.followUps} follow-ups.`;
}

/** Long text is the same if its chunks are, whichever part stored them. */
const contentOf = ({ title, brief }: Pick<Listed, 'title' | 'brief'>) =>
  JSON.stringify([title, typeof brief === 'string' ? brief : brief.chunks]);

/** One that is named again, as by a repeat or by a successor, stays one. */
export function nameFollowUp(
  before: TaskContext,
  { title, brief, open }: NamedFollowUp,
): Change<TaskContext> {
  const named: Listed = { title, brief, sendings: 0, refusal: whyRefused(before) };
  if (
    before.followUps.length >= MOST_KEPT ||
    before.followUps.some((each) => contentOf(each) === contentOf(named))
  )
    return { context: before, letters: [] };
  const task = { ...before, followUps: [...before.followUps, named] };
  return open
    ? sendFollowUp(task, { number: task.followUps.length, sending: 1 })
    : { context: task, letters: [] };
}
