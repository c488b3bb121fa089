import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type Chart, migrate, versionOf } from '../protocol/chart.ts';
import { splitAddress } from '../protocol/ids.ts';
import type { Entry, Letter, Outcome, StepRecord } from '../protocol/records.ts';
import { type ActorState, blankState, isTimer, type Step, step } from './step.ts';
import type { World } from './world.ts';

const CACHED_ACTORS = 5000;
const QUEUED_LETTERS = 1000;
const CONFLICTS = 50;

interface Loaded {
  position: number;
  actor: ActorState;
}

interface RuntimeOptions {
  hub: string;
  charts: readonly Chart[];
  world: World;
  /** Called once a record is stored, and never before. */
  onCommit(entry: Entry<StepRecord>): void;
}

interface Runtime {
  /** Steps the letter's actor, and answers after the commit. Never rejects. */
  handle(letter: Letter): Promise<Outcome>;
}

/** Runs charts durably: each step is one record, appended by compare-and-set. Any number may run at once. */
export function createRuntime(options: RuntimeOptions): Runtime {
  const { hub, charts, world } = options;
  const cache = new LRUCache<string, Loaded>({ max: CACHED_ACTORS });
  const queues = new Map<string, { tail: Promise<unknown>; length: number }>();

  const inEra = (chart: Chart, actor: ActorState): ActorState => ({
    ...actor,
    context: chart.inEra?.(actor.context, world.log.era) ?? actor.context,
  });
  const unborn = (chart: Chart, address: string): Loaded => ({
    position: 0,
    actor: inEra(chart, blankState(chart, splitAddress(address).id)),
  });

  async function load(chart: Chart, address: string): Promise<Loaded> {
    const last = await world.log.last<StepRecord>(`actor.${address}`);
    if (!last) return unborn(chart, address);
    const snapshot = migrate(chart, last.record);
    if (!snapshot) throw new Error(`${address} was written by a newer Muster. Upgrade this hub.`);
    return { position: last.position, actor: inEra(chart, { ...snapshot, timers: last.record.timers }) };
  }

  async function park(letter: Letter, position: number, cause: unknown): Promise<Outcome> {
    const error = cause instanceof Error ? (cause.stack ?? cause.message) : String(cause);
    await world.log.append('parked', { type: 'parked', at: world.now(), letter, error });
    return { type: 'refused', position, reason: 'Muster could not handle this. `muster doctor` shows why.' };
  }

  async function commit(chart: Chart, letter: Letter): Promise<Outcome> {
    const { to: address, from, event } = letter;
    // A guess is safe to write on, since compare-and-set catches it, but not to answer from.
    const guess = cache.get(address) ?? unborn(chart, address);
    let [loaded, certain] = [guess, false];
    cache.delete(address);

    for (let conflicts = 0; conflicts < CONFLICTS;) {
      const { position, actor } = loaded;
      const at = world.now();
      let result: Step | undefined;
      try {
        result = step(chart, actor, event, at);
      } catch (error) {
        if (certain) return park(letter, position, error);
      }

      if (result?.type === 'accepted') {
        const { next, sends, via } = result;
        const version = versionOf(chart);
        const record: StepRecord = {
          type: 'step',
          actor: address,
          version,
          by: hub,
          at,
          from,
          event,
          ...next,
          ...(via && { via }),
          sends,
        };
        const stored = await world.log.append(`actor.${address}`, record, position);
        if (stored !== 'conflict') {
          cache.set(address, { position: stored, actor: next });
          options.onCommit({ position: stored, record });
          return { type: 'accepted', position: stored };
        }
        if (certain) await world.sleep(world.random() * Math.min(2 ** ++conflicts, 50));
      } else if (result && certain) {
        cache.set(address, loaded);
        return { ...result, position };
      }
      [loaded, certain] = [await load(chart, address), true];
    }
    return { type: 'unavailable', reason: `${address} is too busy.` };
  }

  async function inTurn(chart: Chart, letter: Letter): Promise<Outcome> {
    const queue = queues.get(letter.to) ?? { tail: Promise.resolve(), length: 0 };
    if (queue.length >= QUEUED_LETTERS) return { type: 'unavailable', reason: `${letter.to} is too busy.` };
    queues.set(letter.to, queue);
    queue.length++;
    const turn = queue.tail
      .then(() => commit(chart, letter))
      .catch((error: Error): Outcome => ({ type: 'unavailable', reason: error.message }));
    queue.tail = turn;
    const outcome = await turn;
    if (--queue.length === 0) queues.delete(letter.to);
    return outcome;
  }

  return {
    async handle(letter) {
      const { kind } = splitAddress(letter.to);
      const chart = charts.find((each) => each.kind === kind);
      if (!chart) return { type: 'unavailable', reason: `This hub knows no actor of the kind "${kind}".` };
      if (isTimer(letter.event)) return inTurn(chart, letter);
      const parsed = chart.Event.safeParse(letter.event);
      if (!parsed.success) return { type: 'refused', position: 0, reason: z.prettifyError(parsed.error) };
      return inTurn(chart, { ...letter, event: parsed.data });
    },
  };
}
