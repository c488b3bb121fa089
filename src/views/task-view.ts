import { type Card as CardRecord, currentCard } from '../machines/card.ts';
import { takers } from '../machines/lease.ts';
import type { TaskContext } from '../machines/task-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { cardOf, messageOf } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { hasFolders } from '../protocol/project.ts';
import type { Prose } from '../protocol/prose.ts';
import type { Card, Task, TaskAction, TaskState } from '../protocol/resources.ts';
import { isIn, type Snapshots } from './snapshots.ts';

export interface Reader {
  snapshots: Snapshots;
  text(prose: Prose): Promise<string>;
}

const STATES: [string, TaskState][] = [
  ['held.planning', 'planning'],
  ['held.working', 'working'],
  ['needsInput', 'needs-input'],
  ['ended.done', 'done'],
  ['ended.failed', 'failed'],
  ['ended.stopped', 'stopped'],
];

const MOST_NAMED = 10;

export const isoTime = (time: number): string => new Date(time).toISOString();

const stateOf = (task: Snapshot): TaskState => STATES.find(([state]) => isIn(task, state))?.[1] ?? 'waiting';

/** For whom a task waits, and why. */
function whyWaiting(task: Snapshot<TaskContext>): string {
  const { lease } = task.context;
  if (isIn(task, 'queued.forPlace')) {
    return `Waiting for one of this channel's ${LIMITS.places} places, which it gets while the channel is switched on.`;
  }
  const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);
  const reasons = lease.candidates.flatMap(({ agent, name, obstacle }) => {
    if (agent === lease.holder?.agent) return `${name} stopped answering, so its lease expired.`;
    if (obstacle !== null) return sentence(`${name} ${obstacle}`);
    return agent in lease.declines
      ? sentence(`${name} cannot take it now: ${String(lease.declines[agent])}`)
      : [];
  });
  const offered = takers(lease).filter(({ agent }) => agent !== lease.holder?.agent);
  if (offered.length > 0)
    reasons.unshift(
      `Offered to ${offered
        .slice(0, MOST_NAMED)
        .map(({ name }) => name)
        .join(', ')}.`,
    );
  if (reasons.length === 0) return 'None of the agents that were asked is on the roster any more.';
  const rest = reasons.length - MOST_NAMED;
  return [...reasons.slice(0, MOST_NAMED), ...(rest > 0 ? [`${rest} more cannot take it either.`] : [])].join(
    ' ',
  );
}

function actionsOf(task: Snapshot<TaskContext>): TaskAction[] {
  const { request, lease, standing } = task.context;
  const possible: Record<TaskAction, boolean> = {
    stop: !isIn(task, 'ended'),
    retry: isIn(task, 'needsInput', 'ended.failed', 'ended.stopped'),
    widen: isIn(task, 'seeking.waiting', 'seeking.lost', 'queued.forAgent') && standing.widenable,
    rerun: request.project === null,
    diff: currentCard(lease.cards).diff !== null,
  };
  return (Object.keys(possible) as TaskAction[]).filter((action) => possible[action]);
}

function confinementNotes({ request: { project } }: TaskContext): string[] {
  if (project === null)
    return [
      'No project, so no files: this session can only talk. Run it again in a project to work on files.',
    ];
  return hasFolders(project) ? [] : [`[${project.tag}] has no folders, so this session can only talk.`];
}

export async function showTask(task: Snapshot<TaskContext>, reader: Reader): Promise<Task> {
  const { id, request, lease, createdAt } = task.context;
  const state = stateOf(task);
  const reason = state === 'waiting' ? whyWaiting(task) : lease.reason;
  const current = currentCard(lease.cards);

  const showCard = async (card: CardRecord): Promise<Card> => ({
    message: cardOf(id, card.number),
    role: 'lead',
    agent: card.agent,
    agentName: card.agentName,
    agentDisplayName: card.agent && (reader.snapshots.agent(card.agent)?.context.advert.displayName ?? null),
    state: card === current ? state : 'handed-over',
    reason: card === current ? reason : null,
    profile: card.profile,
    milestones: card.milestones,
    notes: [...confinementNotes(task.context), ...card.notes],
    result: card.result === null ? null : await reader.text(card.result),
    changedFiles: card.changedFiles,
    branch: card.branch,
    startedAt: card.startedAt === null ? null : isoTime(card.startedAt),
    endedAt: card.endedAt === null ? null : isoTime(card.endedAt),
    usage: card.usage,
  });

  const cards = await Promise.all(lease.cards.map(showCard));
  return {
    id,
    channel: request.channel,
    project: request.project?.tag ?? null,
    requester: request.requester,
    message: messageOf(id),
    title: request.title,
    createdAt: isoTime(createdAt),
    state,
    reason,
    result: cards.at(-1)?.result ?? null,
    branch: current.branch,
    pullRequest: null,
    actions: actionsOf(task),
    cards,
  };
}
