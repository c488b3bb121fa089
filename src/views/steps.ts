import type { StateValue } from 'xstate';
import type { Part } from '../machines/part.ts';
import type { Snapshot } from '../protocol/chart.ts';
import type { ActorStep } from '../protocol/history.ts';
import { isPartAddress, splitAddress, taskAddress, taskOfPart } from '../protocol/ids.ts';
import { ERA_UNIT } from '../protocol/limits.ts';
import type { Entry, StepRecord } from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';
import { isoTime } from './card-view.ts';
import { detailOf } from './step-details.ts';

const MOST_LISTED_SENDS = 12;

/** Without field names, since there are about ten for each task. */
type Packed = [
  at: number,
  from: string,
  event: string,
  detail: string | null,
  state: StateValue,
  left: StateValue[],
  lease: [holder: string, epoch: number] | null,
  sends: [to: string, event: string][],
  unlistedSends: number,
];

interface Row {
  history: string;
  position: number;
  /** Null for the actor that the history is named after. */
  actor: string | null;
  step: string;
}

/** Whose history holds an actor's steps: all that a task has started shares the task's. */
export function historyOf(actor: string): string {
  return isPartAddress(actor) ? taskAddress(taskOfPart(splitAddress(actor).id)) : actor;
}

/** Keeps only what the inspector shows, so nothing else of a record can come out of it. */
export function indexStep(
  database: Sqlite,
  { position, record }: Entry<StepRecord>,
  states: { before: StateValue; after: Snapshot },
): void {
  const { actor, at, from, event, via = [], sends } = record;
  const { before, after } = states;
  const { kind } = splitAddress(actor);
  const { lease } = after.context as Partial<Part>;
  const moved = [...via, after.state].some((state) => JSON.stringify(state) !== JSON.stringify(before));
  const listed = kind === 'channel' ? sends.slice(0, MOST_LISTED_SENDS) : sends;
  const step: Packed = [
    at,
    from,
    event.type,
    detailOf(kind, event),
    after.state,
    moved ? [before, ...via] : [],
    lease?.holder ? [lease.holder.agent, lease.epoch % ERA_UNIT] : null,
    listed.map((send) => [send.to, send.event.type]),
    sends.length - listed.length,
  ];
  const history = historyOf(actor);
  const other = actor === history ? null : actor;
  database.run('INSERT INTO steps VALUES (?, ?, ?, ?)', history, position, other, JSON.stringify(step));
}

function unpack({ history, position, actor, step }: Row): ActorStep {
  const [at, from, event, detail, state, left, lease, sends, unlistedSends] = JSON.parse(step) as Packed;
  return {
    position,
    at: isoTime(at),
    actor: actor ?? history,
    from,
    event,
    detail,
    state,
    left,
    lease: lease && { holder: `node.${lease[0]}`, epoch: lease[1] },
    sends: sends.map(([to, type]) => ({ to, event: type })),
    unlistedSends,
  };
}

export function createStepQueries(database: Sqlite) {
  const read = (range: string, ...values: [string, number, number]) =>
    database.all<Row>(`SELECT * FROM steps WHERE history = ? AND ${range} LIMIT ?`, ...values).map(unpack);
  return {
    /** Newest first. */
    before: (history: string, position: number, limit: number) =>
      read('position < ? ORDER BY position DESC', history, position, limit),
    /** Oldest first. */
    after: (history: string, position: number, limit: number) =>
      read('position > ? ORDER BY position', history, position, limit),
    /** The actors that a task has started, in their order. */
    startedBy: (task: string) =>
      database
        .all<{ actor: string }>(
          'SELECT actor FROM steps WHERE history = ? AND actor IS NOT NULL GROUP BY actor ORDER BY min(position)',
          task,
        )
        .map(({ actor }) => actor),
  };
}
