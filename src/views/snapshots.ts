import type { Entry, StepRecord } from '../protocol/records.ts';
import { LRUCache } from 'lru-cache';
import { matchesState } from 'xstate';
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
import type { Sqlite } from '../system/sqlite.ts';

/** An open watch has its lease's states in a region of their own, where they count as well. */
export const isIn = ({ state }: Snapshot, ...states: string[]): boolean =>
  states.some((each) => matchesState(each, state) || matchesState(`open.watching.${each}`, state));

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
