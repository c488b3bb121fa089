import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { StateValue } from 'xstate';
import { isPartAddress, splitAddress, taskOfPart } from '../../protocol/ids.ts';
import type { Entry, StepRecord } from '../../protocol/records.ts';
import type { Metrics } from './metrics.ts';

const REMEMBERED_ACTORS = 20_000;

const nameOf = (state: StateValue): string =>
  typeof state === 'string'
    ? state
    : Object.entries(state)
        .map(([name, inner]) => (inner ? `${name}.${nameOf(inner)}` : name))
        .join('+');

export const taskAt = (address: string): string | undefined =>
  isPartAddress(address) ? taskOfPart(splitAddress(address).id) : undefined;

/**
 * Logs and counts each change of state that this hub wrote, so that all hubs together tell each once. Only ids and
 * the charts' own words are taken from a record: its context, events and errors hold what people wrote.
 */
export function createJournal(hub: string, startedAt: number, logger: Logger, metrics: Metrics) {
  const states = new LRUCache<string, string>({ max: REMEMBERED_ACTORS });

  function noteStep(position: number, record: StepRecord): void {
    const { actor, from } = record;
    const [before, state] = [states.get(actor), nameOf(record.state)];
    states.set(actor, state);
    if (record.by !== hub || state === before) return;
    metrics.changes.inc({ kind: splitAddress(actor).kind, state });
    const line = { task: taskAt(actor), actor, state, before, event: record.event.type, from, position };
    logger[record.event.type === 'silence' ? 'warn' : 'info'](line, 'State changed');
  }

  return (entries: readonly Entry[]): void => {
    for (const { position, record } of entries) {
      if (position <= startedAt) continue;
      if (record.type === 'step') noteStep(position, record);
      if (record.type !== 'parked') continue;
      const { to: actor, from, event } = record.letter;
      logger.error({ task: taskAt(actor), actor, event: event.type, from, position }, 'A letter was parked');
    }
  };
}
