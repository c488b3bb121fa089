import { HEARTBEAT_INTERVAL, SECOND } from '../protocol/limits.ts';
import type { Send } from '../protocol/records.ts';
import type { World } from './world.ts';

/** A longer gap between ticks means that this hub was itself frozen or asleep. */
const LONGEST_TICK = 2 * SECOND;
const SUSPICIOUS = HEARTBEAT_INTERVAL + SECOND;

/** A lease or a presence that heartbeats keep alive. */
export interface Vigil {
  key: string;
  term: number;
  /** What its actor is told once it has been silent for its term. */
  onSilence: Send;
}

interface Expiry {
  heard(key: string): void;
  /** Call it about twice a second, one call at a time, with the time that a monotonic clock has moved. */
  tick(elapsed: number): Promise<void>;
}

/**
 * Counts silence from zero, and only while this hub can itself reach the log: an outage of the bus or of
 * the hubs expires nothing. While all is heard it writes and reads nothing on the bus.
 */
export function createExpiry(world: World, vigils: () => Vigil[]): Expiry {
  let silences = new Map<string, number>();

  const reachesLog = () =>
    world.log.last('probe').then(
      () => true,
      () => false,
    );

  return {
    heard(key) {
      if (silences.has(key)) silences.set(key, 0);
    },

    async tick(elapsed) {
      const watched = vigils();
      const known = silences;
      silences = new Map(watched.map(({ key }) => [key, known.get(key) ?? 0]));
      if (elapsed > LONGEST_TICK) return;
      const suspicious = [...silences.values()].some((silence) => silence > SUSPICIOUS);
      if (suspicious && !(await reachesLog())) {
        // Nodes may have been cut off with this hub, and need time to come back.
        for (const [key, silence] of silences) silences.set(key, Math.min(silence, SUSPICIOUS + 1));
        return;
      }

      for (const { key, term, onSilence } of watched) {
        const silence = known.has(key) ? (silences.get(key) ?? 0) + elapsed : 0;
        // Should the letter be lost, another goes out after a second.
        silences.set(key, silence >= term ? term - SECOND : silence);
        if (silence >= term) void world.deliver({ ...onSilence, from: 'hub' });
      }
    },
  };
}
