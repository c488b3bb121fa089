import { LRUCache } from 'lru-cache';
import type { StateValue } from 'xstate';
import type { AgentContext } from '../machines/agent.ts';
import type { ChannelContext } from '../machines/channel-context.ts';
import type { Part } from '../machines/part.ts';
import type { ScheduleContext } from '../machines/schedule-runs.ts';
import type { TaskContext } from '../machines/task-context.ts';
import type { WatchContext } from '../machines/watch-context.ts';
import type { Snapshot } from '../protocol/chart.ts';
import {
  agentAddress,
  channelAddress,
  isPartAddress,
  partAddress,
  partOf,
  scheduleAddress,
  taskAddress,
} from '../protocol/ids.ts';
import type { Entry, StepRecord } from '../protocol/records.ts';
import type { Sqlite } from '../system/sqlite.ts';

const pathsOf = (state: StateValue | undefined): string[] =>
  typeof state === 'string'
    ? [state]
    : Object.entries(state ?? {}).flatMap(([name, inner]) => [
        name,
        ...pathsOf(inner).map((path) => `${name}.${path}`),
      ]);

const activeStates = new WeakMap<object, Set<string>>();

/** An open watch has its lease's states in a region of their own, where they count as well. */
export function isIn({ state }: Snapshot, ...states: string[]): boolean {
  if (typeof state === 'string') return states.includes(state);
  // Showing one card asks this dozens of times, which XState's `matchesState` is too slow for.
  const active =
    activeStates.get(state) ??
    new Set(pathsOf(state).flatMap((path) => [path, path.replace(/^open\.watching\./, '')]));
  activeStates.set(state, active);
  return states.some((each) => active.has(each));
}

/** The newest state of each actor that has left its initial one. */
export function createSnapshots(database: Sqlite) {
  const cache = new LRUCache<string, Snapshot>({ max: 2000 });

  function get<Context>(address: string): Snapshot<Context> | undefined {
    if (!cache.has(address)) {
      const row = database.get<{ snapshot: string }>(
        'SELECT snapshot FROM actors WHERE address = ?',
        address,
      );
      if (row) cache.set(address, JSON.parse(row.snapshot) as Snapshot);
    }
    return cache.get(address) as Snapshot<Context> | undefined;
  }

  return {
    get,
    task: (id: string) => get<TaskContext>(taskAddress(id)),
    /** A task, or one of its parts. */
    part: (address: string) => (isPartAddress(address) ? get<Part>(address) : undefined),
    watchOf: (task: string) => get<WatchContext>(partAddress(partOf(task, 'watch'))),
    channel: (name: string) => get<ChannelContext>(channelAddress(name)),
    schedule: (id: string) => get<ScheduleContext>(scheduleAddress(id)),
    agent: (id: string) => get<AgentContext>(agentAddress(id)),
    put(address: string, { position, record }: Entry<StepRecord>, snapshot: Snapshot): void {
      database.run(
        'REPLACE INTO actors VALUES (?, ?, ?, ?, 0)',
        address,
        position,
        record.at,
        JSON.stringify(snapshot),
      );
      cache.set(address, snapshot);
    },
  };
}

export type Snapshots = ReturnType<typeof createSnapshots>;
