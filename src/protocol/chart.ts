import type { AnyStateMachine, StateValue } from 'xstate';
import type { z } from 'zod';

export interface Snapshot<Context = unknown> {
  state: StateValue;
  context: Context;
}

/** A state machine, with what the runtime needs to run it durably. */
export interface Chart {
  kind: string;
  machine: AnyStateMachine;
  Event: z.ZodType<{ type: string }>;
  Context: z.ZodType;
  /** The context of an actor that has no record yet. It is in the machine's initial state. */
  blank(id: string): unknown;
  /** Brings a context into the log's era, before the actor is stepped. */
  inEra?(context: unknown, era: number): unknown;
  /** The first takes a stored snapshot from version 1 to 2, and so on. */
  migrations: readonly ((stored: Snapshot) => Snapshot)[];
}

export const versionOf = (chart: Chart): number => chart.migrations.length + 1;

/** A stored snapshot as today's chart has it. Null if it was written by a newer chart. */
export function migrate(chart: Chart, stored: Snapshot & { version: number }): Snapshot | null {
  if (stored.version > versionOf(chart)) return null;
  const snapshot: Snapshot = { state: stored.state, context: stored.context };
  return chart.migrations.slice(stored.version - 1).reduce((older, upgrade) => upgrade(older), snapshot);
}

/** An event as a chart gets it: the runtime adds the time. */
export type Stamped<Event> = Event & { at: number };
