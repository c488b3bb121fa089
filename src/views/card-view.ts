import { currentCard } from '../machines/card.ts';
import { type Lease, takers } from '../machines/lease.ts';
import type { Part } from '../machines/part.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { cardOf, kindOfPart } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { hasFolders } from '../protocol/project.ts';
import type { Prose } from '../protocol/prose.ts';
import type { Card, TaskState } from '../protocol/resources.ts';
import { dutyOf } from './assignments.ts';
import { isIn, type Snapshots } from './snapshots.ts';

export interface Reader {
  snapshots: Snapshots;
  text(prose: Prose): Promise<string>;
  /** The last of the tasks that have gone on from this one, or else itself. */
  latestOf(task: string): string;
}

/** The first that a chart is in decides. In none of them, the work waits. */
const STATES: [TaskState, ...string[]][] = [
  [
    'planning',
    'held.planning',
    'held.alone.planning',
    'held.leading.planning',
    'held.preparing',
    'held.handedOff',
  ],
  [
    'pr-open',
    'prOpen',
    'held.followingChecks',
    'held.waitingForFirstCheck',
    'held.confirmingFixes',
    'held.readyForPerson',
  ],
  ['working', 'held', 'deploying'],
  ['needs-input', 'needsInput', 'outcomeUnknown'],
  ['done', 'ended.done', 'ended.merged', 'ended.closed'],
  ['failed', 'ended.failed', 'ended.givenUp'],
  ['stopped', 'ended'],
];

const REASONS: Record<string, string> = {
  'queued.forPlace': `Waiting for one of this channel's ${LIMITS.places} places, which it gets while the channel is switched on.`,
  'held.leading.waitingForShares': 'Waiting for the shares that it gave.',
  deploying: 'Waiting for its deploy.',
  'held.followingChecks': 'Following the checks.',
  'held.waitingForFirstCheck': 'No check has appeared yet. It waits five minutes for one.',
  'held.runningCheckCommand': "Running the project's check command.",
  'held.fixing': 'Fixing the pull request.',
  'held.reviewing': 'Reviewing the change.',
  'held.confirmingFixes': 'Its own fixes wait for another agent or an admin to confirm them.',
  'held.merging': 'Merging.',
  waitingForMerge: 'It starts once the work is done and merged, and can be cancelled until then.',
  waitingForTurn: 'Waiting for an earlier deploy to this target.',
  outcomeUnknown: 'Outcome unknown. It holds its target until its computer reports, or an admin releases it.',
};

export const stateOf = (part: Snapshot): TaskState =>
  STATES.find(([, ...states]) => isIn(part, ...states))?.[0] ?? 'waiting';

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

export function reasonOf(part: Snapshot<Part>): string | null {
  const { id, lease } = part.context;
  const fixed = Object.entries(REASONS).find(([state]) => isIn(part, state));
  if (fixed) return fixed[1];
  const duty = dutyOf(part.context)?.duty;
  if (duty?.type === 'await-person' && isIn(part, 'held')) return duty.why;
  if (!isIn(part, 'seeking', 'queued')) return lease.reason;
  const wantsOther = {
    watch: 'Review waits for a person or another agent.',
    confirmation: 'This waits for an admin or another agent.',
  };
  const lead = new Map(Object.entries(wantsOther)).get(kindOfPart(id));
  if (lead === undefined || takers(lease).length > 0) return whyWaiting(lease);
  return lease.candidates.length === 0 ? lead : `${lead} ${whyWaiting(lease)}`;
}

const originNotes = ({ request: { origin, earlier } }: Part): string[] => [
  ...(origin
    ? [
        origin.type === 'schedule'
          ? `A run of the schedule ${origin.name}.`
          : `A follow-up of ${origin.task}.`,
      ]
    : []),
  ...(earlier ? [`It goes on from ${earlier.task}.`] : []),
];

function confinementNotes({ request: { project } }: Part): string[] {
  if (project === null)
    return [
      'No project, so no files: this session can only talk. Run it again in a project to work on files.',
    ];
  return hasFolders(project) ? [] : [`[${project.tag}] has no folders, so this session can only talk.`];
}

/** A part's cards, oldest first. The last shows its state. */
export function showCards(part: Snapshot<Part>, reader: Reader): Promise<Card[]> {
  const { id, lease, request } = part.context;
  const state = stateOf(part);
  const kind = kindOfPart(id);
  const role = kind === 'task' ? 'lead' : kind === 'confirmation' ? 'watch' : kind;
  const current = currentCard(lease.cards);
  return Promise.all(
    lease.cards.map(async (card): Promise<Card> => ({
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
      notes: [
        ...(role === 'lead' ? [...originNotes(part.context), ...confinementNotes(part.context)] : []),
        ...card.notes,
      ],
      result: card.result === null ? null : await reader.text(card.result),
      changedFiles: card.changedFiles,
      branch: card.branch,
      startedAt: card.startedAt === null ? null : isoTime(card.startedAt),
      endedAt: card.endedAt === null ? null : isoTime(card.endedAt),
      usage: card.usage,
    })),
  );
}
