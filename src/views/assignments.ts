// What the hub wants of each agent follows from the states of parts and channels. Nothing else stores it.
import type { ChannelContext } from '../machines/channel-context.ts';
import { sharable } from '../machines/leadership.ts';
import { eligible, firstInLine } from '../machines/lease.ts';
import type { Part } from '../machines/part.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { splitAddress, taskOfPart } from '../protocol/ids.ts';
import type { Wanted } from '../protocol/wanted.ts';
import type { Sqlite } from '../system/sqlite.ts';
import { isIn, type Snapshots } from './snapshots.ts';

export interface Assignment {
  agent: string;
  kind: 'offer' | 'lease' | 'channel';
  /** Differs whenever the agent has to be told again. */
  digest: string;
  /** For a lease whose silence is counted. */
  running?: { epoch: number; term: number };
}

export function partAssignments(part: Snapshot<Part>): Assignment[] {
  const { lease } = part.context;
  const { holder, epoch, term, declines } = lease;
  const offered = isIn(part, 'seeking.offered.toPreferred')
    ? firstInLine(lease)
    : eligible(lease).filter(
        ({ agent }) => isIn(part, 'seeking') || (isIn(part, 'queued') && agent in declines),
      );
  const offers = offered
    .filter(({ agent }) => agent !== holder?.agent)
    .map(({ agent }): Assignment => {
      return { agent, kind: 'offer', digest: JSON.stringify([part.state, epoch, declines[agent]]) };
    });
  if (!holder) return offers;
  const held = isIn(part, 'held');
  const digest = JSON.stringify([held || part.state, epoch, term, holder.boot, lease.steering.length]);
  return [
    ...offers,
    { agent: holder.agent, kind: 'lease', digest, ...(held && { running: { epoch, term } }) },
  ];
}

const foldersOf = ({ projects }: ChannelContext) =>
  projects.map(({ tag, dirs, readDirs, repo, base }) => ({ tag, dirs, readDirs, repo, base }));

export function channelAssignments(channel: ChannelContext, hash: (value: unknown) => string): Assignment[] {
  const folders = hash(foldersOf(channel));
  return channel.agents
    .filter(({ serves }) => serves)
    .map(({ id }) => ({ agent: id, kind: 'channel', digest: `${channel.roster.includes(id)} ${folders}` }));
}

export function readWanted(database: Sqlite, snapshots: Snapshots, agent: string, position: number): Wanted {
  const wanted: Wanted = { position, offers: [], leases: [], channels: [] };
  const rows = database.all<{ actor: string; kind: Assignment['kind'] }>(
    'SELECT actor, kind FROM assignments WHERE agent = ?',
    agent,
  );
  const age = (actor: string) => snapshots.part(actor)?.context.createdAt ?? 0;
  rows.sort((a, b) => age(a.actor) - age(b.actor));
  for (const { actor, kind } of rows) {
    const channel = kind === 'channel' ? snapshots.channel(splitAddress(actor).id)?.context : undefined;
    if (channel) {
      wanted.channels.push({
        name: channel.name,
        onRoster: channel.roster.includes(agent),
        projects: foldersOf(channel),
      });
      continue;
    }
    const part = snapshots.part(actor);
    if (!part) continue;
    const { id, request, lease } = part.context;
    const work = {
      part: actor,
      task: taskOfPart(id),
      channel: request.channel,
      project: request.project,
      profile: request.profile,
      epoch: lease.epoch,
    };
    if (kind === 'offer') wanted.offers.push({ ...work, declined: lease.declines[agent] ?? null });
    else {
      const led = snapshots.task(id)?.context;
      wanted.leases.push({
        ...work,
        lapsed: !isIn(part, 'held'),
        boot: String(lease.holder?.boot),
        reported: lease.reported,
        brief: request.brief,
        steering: lease.steering,
        milestones: lease.cards.flatMap(({ milestones }) => milestones),
        checkpoint: lease.checkpoint,
        shelf: lease.shelf,
        role: led ? 'lead' : 'share',
        sharable: led ? sharable(led) : [],
        shares: led?.shares ?? [],
      });
    }
  }
  return wanted;
}
