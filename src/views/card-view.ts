import { currentCard } from '../machines/card.ts';
import { type Lease, takers } from '../machines/lease.ts';
import type { Part } from '../machines/part.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { cardOf } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { hasFolders } from '../protocol/project.ts';
import type { Prose } from '../protocol/prose.ts';
import type { Card, TaskState } from '../protocol/resources.ts';
import { isIn, type Snapshots } from './snapshots.ts';

export interface Reader {
  snapshots: Snapshots;
  text(prose: Prose): Promise<string>;
}

/** The first that a chart is in decides. In none of them, the work waits. */
const STATES: [TaskState, ...string[]][] = [
  ['planning', 'held.planning', 'held.alone.planning', 'held.leading.planning'],
  ['working', 'held'],
  ['needs-input', 'needsInput'],
  ['done', 'ended.done'],
  ['failed', 'ended.failed', 'ended.givenUp'],
  ['stopped', 'ended'],
];

const MOST_NAMED = 10;

export const isoTime = (time: number): string => new Date(time).toISOString();

const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** For whom work waits, and why. */
function whyWaiting(lease: Lease): string {
  const holder = lease.holder?.agent;
  const reasons = lease.candidates.flatMap(({ agent, name, obstacle }) => {
    if (agent === holder) return `${name} stopped answering, so its lease expired.`;
    if (obstacle !== null) return sentence(`${name} ${obstacle}`);
    return agent in lease.declines
      ? sentence(`${name} cannot take it now: ${String(lease.declines[agent])}`)
      : [];
  });
  const offered = takers(lease).flatMap(({ agent, name }) => (agent === holder ? [] : name));
  if (offered.length > 0) reasons.unshift(`Offered to ${offered.slice(0, MOST_NAMED).join(', ')}.`);
  if (reasons.length === 0) return 'No agent that was asked for is on the roster.';
  const rest = reasons.splice(MOST_NAMED).length;
  return [...reasons, ...(rest > 0 ? [`${rest} more cannot take it either.`] : [])].join(' ');
}

function reasonOf(part: Snapshot<Part>): string | null {
  if (isIn(part, 'queued.forPlace')) {
    return `Waiting for one of this channel's ${LIMITS.places} places, which it gets while the channel is switched on.`;
  }
  if (isIn(part, 'held.leading.waitingForShares')) return 'Waiting for the shares that it gave.';
  return isIn(part, 'seeking', 'queued') ? whyWaiting(part.context.lease) : part.context.lease.reason;
}

function confinementNotes({ request: { project } }: Part): string[] {
  if (project === null)
    return [
      'No project, so no files: this session can only talk. Run it again in a project to work on files.',
    ];
  return hasFolders(project) ? [] : [`[${project.tag}] has no folders, so this session can only talk.`];
}

/** A part's cards, oldest first. The last shows its state. */
export function showCards(part: Snapshot<Part>, role: Card['role'], reader: Reader): Promise<Card[]> {
  const { id, lease, request } = part.context;
  const state = STATES.find(([, ...states]) => isIn(part, ...states))?.[0] ?? 'waiting';
  const current = currentCard(lease.cards);
  return Promise.all(
    lease.cards.map(async (card) => ({
      message: cardOf(id, card.number),
      role,
      title: request.title,
      agent: card.agent,
      agentName: card.agentName,
      agentDisplayName:
        card.agent && (reader.snapshots.agent(card.agent)?.context.advert.displayName ?? null),
      state: card === current ? state : 'handed-over',
      reason: card === current ? reasonOf(part) : null,
      profile: card.profile,
      milestones: card.milestones,
      notes: [...(role === 'lead' ? confinementNotes(part.context) : []), ...card.notes],
      result: card.result === null ? null : await reader.text(card.result),
      changedFiles: card.changedFiles,
      branch: card.branch,
      startedAt: card.startedAt === null ? null : isoTime(card.startedAt),
      endedAt: card.endedAt === null ? null : isoTime(card.endedAt),
      usage: card.usage,
    })),
  );
}
