import { createHash } from 'node:crypto';
import type { AgentContext } from '../machines/agent.ts';
import { currentCard } from '../machines/card.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import { CHARTS } from '../machines/charts.ts';
import type { Part } from '../machines/part.ts';
import { hasLead, type TaskContext } from '../machines/task-context.ts';
import { migrate, type Snapshot } from '../protocol/chart.ts';
import {
  cardOf,
  isPartAddress,
  kindOfPart,
  messageOf,
  MUSTER,
  noticeOf,
  partOf,
  splitAddress,
  taskAddress,
  taskOf,
  taskOfPart,
} from '../protocol/ids.ts';
import { type ChatRecord, type Entry, senderOf, type StepRecord } from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';
import { type Assignment, channelAssignments, partAssignments } from './assignments.ts';
import { isIn, type Snapshots } from './snapshots.ts';
import { indexStep } from './steps.ts';

/** One record can add a few messages, which sort together at its position. */
const PLACES_PER_RECORD = 16;

type Shown = Part & Partial<Pick<TaskContext, 'notices'>>;

const hash = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('base64');

/** Turns records into rows. It gives the agents whose wanted state the record changed. */
export function createProjector(database: Sqlite, snapshots: Snapshots): (entry: Entry) => string[] {
  const touchChannel = (name: string, position: number) =>
    database.run('UPDATE channels SET revision = ? WHERE name = ?', position, name);

  function assign(
    actor: string,
    assignments: Assignment[],
    position: number,
  ): { agents: string[]; leases: boolean } {
    const rows = database.all<Assignment>(
      'SELECT agent, kind, digest FROM assignments WHERE actor = ?',
      actor,
    );
    const stale = new Map(rows.map((row) => [row.agent, row]));
    const changed = assignments.filter(({ agent, digest }) => stale.get(agent)?.digest !== digest);
    for (const { agent } of assignments) stale.delete(agent);
    for (const agent of stale.keys())
      database.run('DELETE FROM assignments WHERE actor = ? AND agent = ?', actor, agent);
    for (const { agent, kind, digest, running } of changed) {
      const { epoch = null, term = null } = running ?? {};
      database.run(
        'REPLACE INTO assignments VALUES (?, ?, ?, ?, ?, ?)',
        actor,
        agent,
        kind,
        digest,
        epoch,
        term,
      );
    }
    const all = [...changed, ...stale.values()];
    for (const { agent } of all) database.run('UPDATE agents SET touched = ? WHERE id = ?', position, agent);
    return { agents: all.map(({ agent }) => agent), leases: all.some(({ kind }) => kind === 'lease') };
  }

  function projectPart(
    { position, record }: Entry<StepRecord>,
    part: Snapshot<Shown>,
    before?: Snapshot<Shown>,
  ) {
    const { id, request, lease, notices = [] } = part.context;
    const isTask = id === taskOfPart(id);
    const show = (message: string, kind: 'card' | 'notice', text: string) =>
      database.run(
        `INSERT INTO messages VALUES (max(?1, (SELECT coalesce(max(place) + 1, 0) FROM messages)), ?2, ?3, ?4, ?5, ?6, '${MUSTER}', ?7, ?8, ?9, NULL)
         ON CONFLICT (id) DO UPDATE SET revision = excluded.revision`,
        position * PLACES_PER_RECORD,
        message,
        request.channel,
        position,
        record.at,
        kind,
        text,
        messageOf(taskOfPart(id)),
        record.actor,
      );

    // A share can be stopped before it is opened.
    if (request.channel === '') return [];
    if (!isIn(part, 'refused')) {
      if (isTask && !before)
        database.run('INSERT INTO tasks VALUES (?, ?, ?)', position, id, request.channel);
      // Each card shows the task's state, so all of them change with it.
      const task = snapshots.task(taskOfPart(id))?.context;
      if (task && (!isTask || hasLead(task)))
        for (const { number } of lease.cards) show(cardOf(id, number), 'card', '');
      const others = !task
        ? []
        : isTask
          ? task.deploys.map(({ number }) => cardOf(partOf(id, 'deploy', number), 1))
          : [cardOf(task.id, currentCard(task.lease.cards).number)];
      for (const card of others)
        database.run('UPDATE messages SET revision = ? WHERE id = ?', position, card);
    }
    const lastShown = before?.context.notices?.at(-1)?.number ?? 0;
    for (const { number, text } of notices)
      if (number > lastShown) show(noticeOf(id, number), 'notice', text);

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

    const { agents, leases } = assign(record.actor, partAssignments(part), position);
    if (leases) touchChannel(request.channel, position);
    return agents;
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
    return assign(record.actor, channelAssignments(context, hash), position).agents;
  }

  function projectStep(entry: Entry<StepRecord>): string[] {
    const { position, record } = entry;
    const { kind } = splitAddress(record.actor);
    const chart = CHARTS.find((each) => each.kind === kind);
    const snapshot = chart && migrate(chart, record);
    if (!snapshot) throw new Error(`${record.actor} was written by a newer Muster. Upgrade this hub.`);
    indexStep(database, entry, { before: snapshots.get(record.actor)?.state ?? 'new', after: snapshot });
    if (isIn(snapshot, 'new')) return [];

    const before = snapshots.part(record.actor);
    snapshots.put(record.actor, position, snapshot);
    database.run('DELETE FROM timers WHERE actor = ?', record.actor);
    for (const { type, due } of record.timers)
      database.run('INSERT INTO timers VALUES (?, ?, ?)', record.actor, type, due);

    if (kind === 'channel') return projectChannel(entry, snapshot as Snapshot<ChannelContext>);
    if (isPartAddress(record.actor)) return projectPart(entry, snapshot as Snapshot<Shown>, before);
    if (kind !== 'agent') return [];
    const { id, account, name, boot } = snapshot.context as AgentContext;
    database.run('REPLACE INTO agents VALUES (?, ?, ?, ?, ?)', id, account, name, boot, position);
    return [];
  }

  function projectChat({ position, record }: Entry<ChatRecord>): void {
    const { id, channel, at, author, text, replyTo } = record;
    const [send] = record.sends;
    const steers = send?.event.type === 'steer';
    const part = steers ? send.to : send ? taskAddress(taskOf(id)) : null;
    // A client's resend can reach the log twice. The first one counts.
    database.run(
      `INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, 'text', ?, ?, ?, ?, ?)`,

      position * PLACES_PER_RECORD,
      id,
      channel,
      position,
      at,
      author,
      text,
      replyTo,
      part,
      steers ? 'pending' : null,
    );
  }

  return ({ position, record }) => {
    if ('sends' in record && record.sends.length > 0) {
      const letters = record.sends.map((send) => ({ ...send, from: senderOf(record) }));
      database.run('INSERT INTO unsent VALUES (?, ?, ?)', position, record.at, JSON.stringify(letters));
    }
    switch (record.type) {
      case 'step':
        return projectStep({ position, record });
      case 'chat':
        projectChat({ position, record });
        break;
      case 'receipt':
        for (const delivered of record.delivered)
          database.run('DELETE FROM unsent WHERE position = ?', delivered);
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
          'REPLACE INTO accounts VALUES (?, ?, ?, ?)',
          record.handle,
          record.kind,
          record.owner,
          Number(record.ownsHub),
        );
        break;
      case 'device':
        database.run('REPLACE INTO devices VALUES (?, ?)', record.hash, record.account);
        break;
      case 'member':
        database.run('REPLACE INTO members VALUES (?, ?, ?)', record.handle, record.channel, record.role);
        touchChannel(record.channel, position);
        break;
      case 'link':
      case 'name':
        break;
    }
    return [];
  };
}
