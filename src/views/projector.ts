import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AgentContext } from '../machines/agent.ts';
import { currentCard } from '../machines/card.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import { CHARTS } from '../machines/charts.ts';
import type { Part } from '../machines/part.ts';
import type { ScheduleContext } from '../machines/schedule-runs.ts';
import { hasLead, type TaskContext } from '../machines/task-context.ts';
import { migrate, type Snapshot } from '../protocol/chart.ts';
import {
  cardOf,
  deviceOf,
  followUpListOf,
  isPartAddress,
  kindOfPart,
  messageOf,
  noticeOf,
  partOf,
  splitAddress,
  taskOfPart,
} from '../protocol/ids.ts';
import { DAY } from '../protocol/limits.ts';
import { type Entry, type MemberRecord, senderOf, type StepRecord } from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';
import type { Agents } from './agents.ts';
import { channelAssignments, partAssignments, type Reassignment } from './assignments.ts';
import { type Audited, auditOfAccess, auditOfStep } from './audit.ts';
import { createChatRows, placeOf } from './chat-rows.ts';
import { projectSlack } from './slack.ts';
import { isIn, type Snapshots } from './snapshots.ts';
import { projectSpending } from './spending.ts';
import { indexStep } from './steps.ts';

type Noticing = Pick<Part, 'id'> & Partial<Pick<TaskContext, 'notices'>>;
type Shown = Part & Noticing & Partial<Pick<TaskContext, 'followUps'>>;

const hash = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('base64');

/** Whether a step adds a message: a task's first, a new card, a notice, or the list of follow-ups. */
function shapesRows({ context: now }: Snapshot, earlier: Snapshot | undefined): boolean {
  const marks = ({ lease, notices, followUps, request }: Partial<Shown>) =>
    [
      lease && currentCard(lease.cards).number,
      notices?.at(-1)?.number,
      Boolean(followUps?.length),
      request?.channel,
    ].join();
  return !earlier || marks(now as Shown) !== marks(earlier.context as Shown);
}

/** Turns records into rows. It gives the agents whose wanted state the record changed. */
export function createProjector(
  database: Sqlite,
  snapshots: Snapshots,
  agents: Agents,
  onAccessChange: () => void,
): (entry: Entry) => Reassignment[] {
  const touchChannel = (name: string, position: number) =>
    database.run('UPDATE channels SET revision = ? WHERE name = ?', position, name);

  const chat = createChatRows(database);

  function showNotices(
    entry: Entry<StepRecord>,
    { channel, replyTo }: { channel: string; replyTo: string | null },
    now: Noticing,
    before?: Noticing,
  ) {
    const lastShown = before?.notices?.at(-1)?.number ?? 0;
    for (const { number, text, mentions } of now.notices ?? []) {
      if (number <= lastShown) continue;
      const id = noticeOf(now.id, number);
      chat.show(entry, { id, channel, kind: 'notice', text, replyTo, mentions });
      if (mentions.length > 0 && snapshots.channel(channel)?.context.notifyTarget)
        database.run(
          'INSERT OR IGNORE INTO notifications VALUES (?, ?, 0, 0, ?, NULL)',
          id,
          channel,
          entry.record.at,
        );
    }
  }

  /** A task that no person asked for gets a message that stands for the request. */
  function addTask(entry: Entry<StepRecord>, { id, request: { channel, origin, earlier } }: Part): void {
    database.run('INSERT INTO tasks VALUES (?, ?, ?, ?)', entry.position, id, channel, earlier?.task ?? null);
    // The task that it goes on from can no longer be retried, which its card has to show.
    const continued = earlier && snapshots.task(earlier.task)?.context;
    if (continued)
      chat.touch(cardOf(continued.id, currentCard(continued.lease.cards).number), entry.position);
    if (!origin) return;
    const parent = origin.type === 'follow-up' ? snapshots.task(origin.task)?.context : undefined;
    const text =
      origin.type === 'schedule' ? `The schedule ${origin.name} asks:` : `A follow-up of ${origin.task}:`;
    const replyTo = parent ? cardOf(parent.id, currentCard(parent.lease.cards).number) : null;
    chat.show(entry, { id: messageOf(id), channel, kind: 'notice', text, replyTo });
  }

  function projectPart(entry: Entry<StepRecord>, part: Snapshot<Shown>, before?: Snapshot<Shown>) {
    const { position, record } = entry;
    const { id, request, lease, followUps = [] } = part.context;
    const { channel, origin } = request;
    const isTask = id === taskOfPart(id);
    const replyTo = origin && isIn(part, 'refused') ? null : messageOf(taskOfPart(id));

    // A share can be stopped before it is opened.
    if (request.channel === '') return [];
    if (!isIn(part, 'refused')) {
      if (isTask && !before) addTask(entry, part.context);
      // Each card shows the task's state, so all of them change with it.
      const task = snapshots.task(taskOfPart(id))?.context;
      if (task && (!isTask || hasLead(task)))
        for (const { number } of lease.cards)
          chat.show(entry, { id: cardOf(id, number), channel, kind: 'card', replyTo });
      const others = !task
        ? []
        : isTask
          ? task.deploys.map(({ number }) => cardOf(partOf(id, 'deploy', number), 1))
          : [cardOf(task.id, currentCard(task.lease.cards).number)];
      for (const card of others) chat.touch(card, position);
    }
    if (!isDeepStrictEqual(followUps, before?.context.followUps ?? []))
      chat.show(entry, {
        id: followUpListOf(id),
        channel,
        kind: 'follow-ups',
        replyTo: cardOf(id, currentCard(lease.cards).number),
      });
    if (origin?.type === 'follow-up' && !before) chat.touch(followUpListOf(origin.task), position);
    if (origin?.type === 'schedule' && !before) touchChannel(channel, position);
    showNotices(entry, { channel, replyTo }, part.context, before?.context);

    for (const [index, reply] of lease.steering.entries()) {
      const delivered = index < lease.delivered;
      // What a share has not delivered, it passes on to its lead.
      if (
        !('message' in reply) ||
        index < (before?.context.lease.delivered ?? 0) ||
        !(delivered || kindOfPart(id) !== 'share')
      )
        continue;
      const receipt = delivered ? 'delivered' : isIn(part, 'ended', 'deploying') ? 'missed' : 'pending';
      database.run(
        'UPDATE messages SET steering = ?1, revision = ?2 WHERE id = ?3 AND steering != ?1',
        receipt,
        position,
        reply.message,
      );
    }

    const roomOf = (agent: string) =>
      (snapshots.agent(agent)?.context.advert.slots ?? 0) - agents.claimsOn(agent, record.actor);
    const { changed, leases } = agents.assign(record.actor, partAssignments(part, roomOf), position);
    if (leases) touchChannel(request.channel, position);
    return changed;
  }

  function projectChannel(
    { position, record }: Entry<StepRecord>,
    { state, context }: Snapshot<ChannelContext>,
  ) {
    if (record.event.type === 'mention' || record.event.type === 'task-status') return [];
    const digest = hash([state, { ...context, revision: 0, tasks: [] }]);
    database.run(
      `INSERT INTO channels VALUES (?, ?, ?) ON CONFLICT (name)
       DO UPDATE SET revision = excluded.revision, digest = excluded.digest WHERE digest != excluded.digest`,
      context.name,
      position,
      digest,
    );
    return agents.assign(record.actor, channelAssignments(context, hash), position).changed;
  }

  function audit(position: number, entry: Audited | null): boolean {
    if (entry)
      database.run(
        'INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)',
        position,
        entry.at,
        entry.by,
        entry.channel,
        entry.act,
        entry.detail,
      );
    return entry !== null;
  }

  function projectStep(entry: Entry<StepRecord>): Reassignment[] {
    const { position, record } = entry;
    const { kind } = splitAddress(record.actor);
    const chart = CHARTS.find((each) => each.kind === kind);
    const snapshot = chart && migrate(chart, record);
    if (!snapshot) throw new Error(`${record.actor} was written by a newer Muster. Upgrade this hub.`);
    const before = snapshots.get<Shown>(record.actor);
    indexStep(database, entry, { before: before?.state ?? 'new', after: snapshot });
    if (isIn(snapshot, 'new')) return [];

    const had = before?.context.lease && currentCard(before.context.lease.cards);
    if (before && had) projectSpending(database, record.at, snapshot.context as Part, before.context);
    // Spending adds up the same from the last step of each card and day.
    const hasNewCard = had && had.number !== currentCard((snapshot.context as Part).lease.cards).number;
    const keptBefore = !had?.usage ? 0 : hasNewCard ? Number.MAX_SAFE_INTEGER : record.at - (record.at % DAY);
    database.run(
      'INSERT INTO superseded SELECT ?, position, ? FROM actors WHERE address = ? AND NOT lasting AND at >= ?',
      position,
      record.at,
      record.actor,
      keptBefore,
    );
    snapshots.put(record.actor, entry, snapshot);
    // Views that are built again have to get the same messages and audit trail from what a trim has left.
    if (audit(position, auditOfStep(record, snapshot, before, snapshots)) || shapesRows(snapshot, before)) {
      database.run('UPDATE actors SET lasting = 1 WHERE address = ?', record.actor);
      if (record.actor.startsWith('watch.') || record.actor.startsWith('channel.'))
        database.run('DELETE FROM superseded WHERE successor = ?', position);
    }
    database.run('DELETE FROM timers WHERE actor = ?', record.actor);
    for (const { type, due } of record.timers)
      database.run('INSERT INTO timers VALUES (?, ?, ?)', record.actor, type, due);

    if (kind === 'channel' && !before) onAccessChange();
    if (kind === 'channel') return projectChannel(entry, snapshot as Snapshot<ChannelContext>);
    if (isPartAddress(record.actor)) return projectPart(entry, snapshot as Snapshot<Shown>, before);
    if (kind === 'schedule') {
      const schedule = snapshot.context as ScheduleContext;
      showNotices(entry, { channel: schedule.channel, replyTo: null }, schedule, before?.context);
      touchChannel(schedule.channel, position);
    }
    if (kind !== 'agent') return [];
    const { id, account, name, boot, device } = snapshot.context as AgentContext;
    const duplicated = Number(isIn(snapshot, 'online.duplicated'));
    agents.put({ id, account, name, boot, device, duplicated, touched: position });
    return [];
  }

  /** What was said before someone joined is not unread. */
  function projectMember({ position, record: { handle, channel, role } }: Entry<MemberRecord>): void {
    if (role === null) database.run('DELETE FROM members WHERE handle = ? AND channel = ?', handle, channel);
    else
      database.run(
        'INSERT INTO members VALUES (?, ?, ?, ?) ON CONFLICT (handle, channel) DO UPDATE SET role = excluded.role',
        handle,
        channel,
        role,
        placeOf(position),
      );
    touchChannel(channel, position);
  }

  return ({ position, record }) => {
    if ('sends' in record && record.sends.length > 0) {
      const letters = record.sends.map((send) => ({ ...send, from: senderOf(record) }));
      database.run('INSERT INTO unsent VALUES (?, ?, ?)', position, record.at, JSON.stringify(letters));
    }
    if (
      record.type === 'account' ||
      record.type === 'device' ||
      record.type === 'link' ||
      record.type === 'slack' ||
      record.type === 'member'
    ) {
      audit(position, auditOfAccess(record));
      onAccessChange();
    }
    switch (record.type) {
      case 'step':
        return projectStep({ position, record });
      case 'chat':
        chat.post({ position, record });
        break;
      case 'edit':
        chat.edit({ position, record });
        break;
      case 'attachment':
        chat.attach({ position, record });
        break;
      case 'opened':
        chat.open({ position, record });
        break;
      case 'read':
        database.run(
          'UPDATE members SET readUpTo = max(readUpTo, ?) WHERE handle = ? AND channel = ?',
          record.upTo,
          record.handle,
          record.channel,
        );
        break;
      case 'notification':
        database.run(
          'UPDATE notifications SET position = ?, attempts = ?, due = ?, problem = ? WHERE id = ?',
          position,
          record.attempts,
          record.due,
          record.problem,
          record.id,
        );
        break;
      case 'receipt':
        for (const delivered of record.delivered)
          database.run('DELETE FROM unsent WHERE position = ?', delivered);
        break;
      case 'trim':
        for (const rows of [
          'unsent WHERE position',
          'steps WHERE position',
          'superseded WHERE successor',
          'parked WHERE position',
        ])
          database.run(`DELETE FROM ${rows} <= ?`, record.upTo);
        break;
      case 'parked':
        database.run(
          'INSERT INTO parked VALUES (?, ?, ?, ?, ?)',
          position,
          record.at,
          record.letter.to,
          record.letter.event.type,
          record.error,
        );
        break;
      case 'account':
        database.run(
          'REPLACE INTO accounts VALUES (?, ?, ?, ?, ?)',
          record.handle,
          record.kind,
          record.owner,
          Number(record.ownsHub),
          Number(record.revoked ?? false),
        );
        break;
      case 'device':
        database.run(
          'REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
          deviceOf(record.hash),
          record.hash,
          record.account,
          record.name,
          record.at,
          Number(record.revoked !== undefined),
          record.scope ?? null,
          record.expiresAt ?? null,
        );
        break;
      case 'member':
        projectMember({ position, record });
        break;
      case 'slack':
        projectSlack(database, { position, record });
        if (record.kind === 'link') touchChannel(record.name, position);
        break;
      case 'link':
      case 'name':
        break;
    }
    return [];
  };
}
