import { z } from 'zod';
import { PullNews } from '../protocol/duty.ts';
import { DeployEnding, type TaskEvent } from '../protocol/events.ts';
import { Mention } from '../protocol/ids.ts';
import { NamedFollowUp } from '../protocol/origin.ts';
import { Pull } from '../protocol/pull.ts';
import type { Case } from '../protocol/tagged.ts';
import { Share } from '../protocol/wanted.ts';
import { noted, withCurrent } from './card.ts';
import { blankListed, Listed, needing, WHOLE_ROSTER, withNotice, withStanding } from './listing.ts';

export const TaskContext = Listed.extend({
  /** As they were written. Widening changes whom the task asks for, and not these. */
  mentions: z.array(Mention),
  /** `lead` is the agent that gave the share, which is no candidate for it. */
  shares: z.array(Share.extend({ lead: z.string() })),
  /** The tools that its sessions have found they need, beyond the project's. */
  namedTools: z.array(z.string()),
  /** `sendings` counts how often the channel was asked to open it. `refusal` is the task's own. */
  followUps: z.array(
    NamedFollowUp.omit({ open: true }).extend({ sendings: z.int(), refusal: z.string().nullable() }),
  ),
  /** Of a schedule's run that was refused: the waiting run that it would have replaced. */
  earlierRun: z.string().nullable(),
  /** How often the task's shelf has been emptied. */
  round: z.int(),
  /** The lead's work is over for good: what is left is for a watch or a deploy. */
  handedOn: z.boolean(),
  pull: Pull.nullable(),
  /** How the pull request ended, once it has. */
  pullEnding: PullNews.nullable(),
  /** Rises whenever the watch is told to run or to stop. */
  watchRun: z.int(),
  deploys: z.array(
    z.object({
      number: z.int(),
      target: z.string(),
      asker: z.string().nullable(),
      ending: DeployEnding.nullable(),
      reason: z.string(),
      /** A later deploy has taken its place. */
      retried: z.boolean(),
    }),
  ),
});
export type TaskContext = z.infer<typeof TaskContext>;

export const blankTask = (id: string): TaskContext => ({
  ...blankListed(id),
  mentions: [],
  shares: [],
  namedTools: [],
  followUps: [],
  earlierRun: null,
  round: 0,
  handedOn: false,
  pull: null,
  pullEnding: null,
  watchRun: 0,
  deploys: [],
});

export const shelfOf = ({ id, round }: TaskContext): string => `shelf.${id}-${round}`;

export function opened(task: TaskContext, event: Case<TaskEvent, 'open'>, at: number): TaskContext {
  const cards = withCurrent(task.lease.cards, (card) => event.notes.reduce(noted, card));
  const { request, ask } = event;
  const { origin, earlier } = request;
  const inherited = { favourite: earlier?.agent ?? null, authors: earlier?.authors ?? [] };
  const lease = { ...task.lease, cards, shelf: shelfOf(task), ...inherited };
  // Those whom a schedule or a follow-up addresses are candidates, and none of them gets a share.
  const mentions = origin ? ask.addressed.slice(0, 1) : ask.addressed;
  return withStanding({ ...task, createdAt: at, request, ask, mentions, lease }, event.standing);
}

export function refusedFor(
  task: TaskContext,
  { channel, origin, reason, replaces }: Case<TaskEvent, 'refuse'>,
  at: number,
): TaskContext {
  const refused: TaskContext = {
    ...task,
    createdAt: at,
    request: { ...task.request, channel, origin },
    earlierRun: replaces ?? null,
    status: { revision: 1, need: 'ended' },
    lease: { ...task.lease, reason },
  };
  // The list under its parent's card says so.
  if (origin?.type === 'follow-up') return refused;
  return withNotice(refused, origin ? `The schedule ${origin.name} skipped a run. ${reason}` : reason);
}

/** An admin's deploy is a task that has no lead. */
export const hasLead = ({ mentions }: TaskContext): boolean => mentions.length > 0;

export const widened = (task: TaskContext): TaskContext =>
  needing({ ...task, ask: { ...task.ask, addressed: WHOLE_ROSTER } }, task.status.need);
