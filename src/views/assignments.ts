// What the hub wants of each agent follows from the states of parts and channels. Nothing else stores it.

import { createHash } from 'node:crypto';
import { currentCard } from '../machines/card.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import type { DeployContext } from '../machines/deploy-context.ts';
import { eligible, firstInLine } from '../machines/lease.ts';
import type { Part } from '../machines/part.ts';
import type { WatchContext } from '../machines/watch-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import type { NumberedDuty } from '../protocol/duty.ts';
import { kindOfPart } from '../protocol/ids.ts';
import { isIn } from './snapshots.ts';

/** When every agent is full, this many are asked at once, so that the card can say why it waits. */
const PROMPT_DECLINES = 2;

/** How many more tasks an agent seems able to take. */
type RoomOf = (agent: string) => number;

export interface Assignment {
  agent: string;
  kind: 'offer' | 'reserve' | 'declined' | 'lease' | 'parked' | 'channel';
  /** Differs whenever the agent has to be told again. */
  digest: string;
  /** For a lease whose silence is counted. */
  running?: { epoch: number; term: number };
}

/** What an agent now has to do with an actor, if that has changed. */
export interface Reassignment {
  agent: string;
  kind: Assignment['kind'] | 'none';
}

export function dutyOf(part: Part): NumberedDuty | null {
  const kind = kindOfPart(part.id);
  if (kind === 'watch') return (part as WatchContext).current;
  if (kind === 'confirmation')
    return { number: 1, duty: { type: 'review', commit: (part as Part & { commit: string }).commit } };
  if (kind !== 'deploy') return null;
  const { commit, turn, started, halt } = part as DeployContext;
  return {
    number: 1,
    duty: {
      type: 'deploy',
      commit,
      after: turn?.after ?? null,
      afterFailed: turn?.afterFailed ?? false,
      started,
      halt,
    },
  };
}

/** Who keeps an eye on a pull request without holding its watch. */
export function lookoutsOf(part: Snapshot<Part>): string[] {
  if (!isIn(part, 'open')) return [];
  const { opener, order } = part.context as WatchContext;
  return [...new Set([...(isIn(part, 'held') ? [] : [opener]), ...(order ? [order.agent] : [])])];
}

/** One for each agent that has anything to do with the part. */
export function partAssignments(part: Snapshot<Part>, roomOf: RoomOf): Assignment[] {
  const all = new Map(leaseAssignments(part, roomOf).map((each) => [each.agent, each]));
  const { agent: last } = currentCard(part.context.lease.cards);
  if (last !== null && !all.has(last) && isIn(part, 'seeking', 'queued', 'needsInput')) {
    all.set(last, { agent: last, kind: 'parked', digest: 'parked' });
  }
  for (const agent of lookoutsOf(part)) {
    const other = all.get(agent) ?? { agent, kind: 'parked', digest: '' };
    all.set(agent, {
      ...other,
      digest: `${other.digest} lookout ${String((part.context as WatchContext).order?.number)}`,
    });
  }
  return [...all.values()];
}

/** The taker with the most room has the head start. Among equals the part's id picks, the same on every hub. */
function firstOf({ id, lease }: Part, takers: readonly string[], roomOf: RoomOf): string | undefined {
  const rooms = takers.map(roomOf);
  const most = Math.max(...rooms);
  if (most <= 0 && Object.keys(lease.declines).length >= PROMPT_DECLINES) return undefined;
  const best = takers.filter((_, index) => rooms[index] === most);
  return best[best.length > 1 ? createHash('sha256').update(id).digest().readUInt32BE() % best.length : 0];
}

function leaseAssignments(part: Snapshot<Part>, roomOf: RoomOf): Assignment[] {
  const { lease } = part.context;
  const { holder, epoch, term, declines } = lease;
  const offered = isIn(part, 'seeking.offered.toPreferred')
    ? firstInLine(lease)
    : eligible(lease).filter(
        ({ agent }) => isIn(part, 'seeking') || (isIn(part, 'queued') && agent in declines),
      );
  const agents = offered.map(({ agent }) => agent).filter((agent) => agent !== holder?.agent);
  const takers = agents.filter((agent) => !(agent in declines));
  const first = firstOf(part.context, takers, roomOf);
  const offers = agents.map((agent): Assignment => {
    const kind = agent in declines ? 'declined' : agent === first ? 'offer' : 'reserve';
    return { agent, kind, digest: JSON.stringify([kind, part.state, epoch, declines[agent]]) };
  });
  if (!holder) return offers;
  const held = isIn(part, 'held');
  const digest = JSON.stringify([
    held,
    isIn(part, 'seeking'),
    epoch,
    term,
    holder.boot,
    lease.steering.length,
    dutyOf(part.context),
  ]);
  return [
    ...offers,
    { agent: holder.agent, kind: 'lease', digest, ...(held && { running: { epoch, term } }) },
  ];
}

export const foldersOf = ({ projects }: ChannelContext) =>
  projects.map(({ tag, dirs, readDirs, repo, base, needs }) => ({ tag, dirs, readDirs, repo, base, needs }));

export function channelAssignments(channel: ChannelContext, hash: (value: unknown) => string): Assignment[] {
  const folders = hash(foldersOf(channel));
  return channel.agents
    .filter(({ serves }) => serves)
    .map(({ id }) => ({ agent: id, kind: 'channel', digest: `${channel.roster.includes(id)} ${folders}` }));
}
