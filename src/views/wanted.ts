import { currentCard } from '../machines/card.ts';
import { mayNameFollowUps } from '../machines/follow-ups.ts';
import { sharable } from '../machines/leadership.ts';
import type { Listed } from '../machines/listing.ts';
import type { Part } from '../machines/part.ts';
import type { WatchContext } from '../machines/watch-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { cardOf, kindOfPart, partAddress, splitAddress, taskOfPart } from '../protocol/ids.ts';
import type { Grant, Offer, Wanted } from '../protocol/wanted.ts';
import { added, NOTHING, settled } from '../rules/spending.ts';
import type { Agents } from './agents.ts';
import { dutyOf, foldersOf, lookoutsOf } from './assignments.ts';
import { isIn, type Snapshots } from './snapshots.ts';
import { partsOf } from './task-view.ts';

/** Any part, with what only some kinds have. */
type AnyPart = Part & Partial<Listed> & Partial<Pick<WatchContext, 'pull' | 'handled' | 'verdict' | 'order'>>;

function workOf({ id, request, lease, ask, pull }: AnyPart): Omit<Offer, 'declined' | 'text' | 'inReserve'> {
  const kind = kindOfPart(id);
  return {
    part: partAddress(id),
    role: kind === 'task' ? 'lead' : kind,
    task: taskOfPart(id),
    channel: request.channel,
    project: request.project && { ...request.project, needs: ask?.needs ?? request.project.needs },
    title: request.title,
    requester: request.requester,
    earlier: kind === 'task' ? request.earlier : null,
    profile: request.profile,
    pull: pull ?? null,
    target: ask?.deploy?.target ?? null,
    epoch: lease.epoch,
  };
}

function capOf({ id, request: { cap: budget } }: Part, snapshots: Snapshots): Grant['cap'] {
  const task = budget === null ? undefined : snapshots.task(taskOfPart(id));
  if (budget === null || !task) return null;
  const { shares, watch, confirmations } = partsOf(task, snapshots);
  // Only these two wait for a person when they reach it.
  const retried = [task, ...(watch ? [watch] : [])];
  const spent = [...retried, ...shares, ...confirmations].map(({ context }) =>
    context.id === id ? context.lease.spent : settled(context.lease.spent),
  );
  const [from = NOTHING] = retried
    .map(({ context }) => context.lease.cappedAt)
    .sort((a, b) => b.tokens - a.tokens || b.usd - a.usd);
  return { budget, spent: spent.reduce(added), from };
}

function grantOf(part: Snapshot<AnyPart>, snapshots: Snapshots): Grant {
  const { id, request, lease, standing, handled = [], verdict = null } = part.context;
  const led = snapshots.task(id)?.context;
  return {
    ...workOf(part.context),
    lapsed: !isIn(part, 'held'),
    boot: String(lease.holder?.boot),
    reported: lease.reported,
    brief: request.brief,
    steering: lease.steering,
    milestones: lease.cards.flatMap(({ milestones }) => milestones),
    question: lease.question,
    cap: capOf(part.context, snapshots),
    checkpoint: lease.checkpoint,
    shelf: lease.shelf || `shelf.${id}`,
    sharable: led ? sharable(led) : [],
    shares: led?.shares ?? [],
    followUps: mayNameFollowUps(part.context)
      ? (snapshots.task(taskOfPart(id))?.context.followUps.map(({ title }) => title) ?? [])
      : null,
    card: cardOf(id, currentCard(lease.cards).number),
    permitted: lease.permitted,
    targets: standing?.targets ?? [],
    duty: dutyOf(part.context),
    handled,
    verdict,
  };
}

export function readWanted(agents: Agents, snapshots: Snapshots, agent: string, position: number): Wanted {
  const wanted: Wanted = { position, offers: [], leases: [], parked: [], lookouts: [], channels: [] };
  const rows = agents.assignmentsOf(agent).map(({ actor, kind }) => {
    const part: Snapshot<AnyPart> | undefined = kind === 'channel' ? undefined : snapshots.part(actor);
    return { actor, kind, part, age: part?.context.createdAt ?? 0 };
  });
  for (const { actor, kind, part } of rows.sort((a, b) => a.age - b.age || (a.actor < b.actor ? -1 : 1))) {
    const channel = kind === 'channel' ? snapshots.channel(splitAddress(actor).id)?.context : undefined;
    if (channel)
      wanted.channels.push({
        name: channel.name,
        onRoster: channel.roster.includes(agent),
        projects: foldersOf(channel),
      });
    if (!part) continue;
    const work = workOf(part.context);
    if (kind === 'offer' || kind === 'reserve' || kind === 'declined')
      wanted.offers.push({
        ...work,
        text: part.context.request.brief.text,
        declined: part.context.lease.declines[agent] ?? null,
        inReserve: kind === 'reserve',
      });
    if (kind === 'lease') wanted.leases.push(grantOf(part, snapshots));
    if (kind === 'parked') wanted.parked.push({ part: actor, epoch: work.epoch });
    if (work.pull && lookoutsOf(part).includes(agent)) {
      const { order } = part.context;
      const { task, project, pull } = work;
      wanted.lookouts.push({
        part: actor,
        task,
        channel: work.channel,
        project,
        pull,
        order: order?.agent === agent ? order : null,
      });
    }
  }
  return wanted;
}
