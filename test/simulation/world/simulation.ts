import type { Chart } from '../../../src/protocol/chart.ts';
import type { Mix } from '../mixes.ts';
import { createChance } from './chance.ts';
import { createClock, type Process, runningProcess } from './clock.ts';
import type { Computer } from './computer.ts';
import type { Hub } from './hub.ts';
import { createNetwork } from './network.ts';
import { createRemote } from './remote.ts';
import { createStore } from './store.ts';

export interface Options {
  /** In place of the seed's own. */
  mix?: Mix;
  /** Charts in place of the product's own, a forge that merges whatever the head is, or another trim. */
  sabotage?: { charts?: readonly Chart[]; unpinned?: boolean; trim? };
  onTrace?(line: string): void;
  /** How often each thing happened is added to this. */
  counts?: Map<string, number>;
}

export type Simulation = ReturnType<typeof createSimulation>;

/** What all parts of one history share. The world emits what happens in it, and invariants listen. */
export function createSimulation(
  seed: number,
  mix: Mix,
  { sabotage = {}, onTrace, counts = new Map() }: Options,
) {
  const chance = createChance(seed);
  const clock = createClock(chance, onTrace !== undefined);
  const listeners: Record<string, ((...given) => void)[]> = {};

  const sim = {
    /** Every twentieth history takes the time to pass records through JSON, and all messages through their schemas. */
    thorough: seed % 20 === 0,
    chance,
    clock,
    mix,
    sabotage,
    channel: 'general',
    /** People and faults act from here. */
    outside: { name: 'outside' } as Process,
    hubs: [] as Hub[],
    computers: [] as Computer[],
    /** The nodes' open connections, by boot. */
    lines: new Map(),
    /** The odds of each mishap, by its name. */
    weather: {} as Record<string, number>,
    /** What people have begun and not yet had an answer to. */
    errands: 0,
    violation: null as string | null,
    network: undefined as ReturnType<typeof createNetwork>,
    remote: undefined as ReturnType<typeof createRemote>,
    store: undefined as ReturnType<typeof createStore>,

    on: (type: string, listener: (...given) => void) => void (listeners[type] ??= []).push(listener),
    emit: (type: string, ...given) => listeners[type]?.forEach((listener) => listener(...given)),
    count: (name: string) => void counts.set(name, (counts.get(name) ?? 0) + 1),
    trace: (line: () => string) =>
      onTrace?.(
        `${(clock.time() / 1000).toFixed(3).padStart(8)} ${runningProcess()?.name.padEnd(16)} ${line()}`,
      ),

    /** Counts and traces something that is done to the system. */
    note(name: string, detail = ''): void {
      sim.count(name);
      sim.trace(() => `! ${name} ${detail}`);
    },
    happens(mishap: string): boolean {
      if (!chance.odds(sim.weather[mishap])) return false;
      sim.note(mishap);
      return true;
    },
    fail(violation: string): void {
      sim.trace(() => `VIOLATION ${violation}`);
      sim.violation ??= violation;
    },

    anyHub: () => chance.pick(sim.hubs.flatMap(({ run }) => run ?? [])),
    /** A call to the API of any hub that is up. */
    callHub(from: Process, account: string, route: string, input, patience: number) {
      const hub = sim.anyHub();
      return sim.network.request('web', from, hub?.process, patience, () => hub.route(route, input, account));
    },
  };
  sim.network = createNetwork(sim);
  sim.store = createStore(sim);
  sim.remote = createRemote(sim);
  return sim;
}
