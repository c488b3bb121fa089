import { SECOND } from '../protocol/limits.ts';
import type { Letter, Outcome } from '../protocol/records.ts';
import { insist, type World } from './world.ts';

/** How long a record's own hub has to send its letters and say so, before any hub sends them again. */
const GRACE = SECOND;
const PATIENCE = 10 * SECOND;

interface Outgoing {
  position: number;
  letters: Letter[];
}

/** What the log says is still to be sent. It may lag, which only causes repeats. */
interface Agenda {
  /** Records written before `time` that no receipt names, oldest first. */
  unsent(time: number): Outgoing[];
  timersDue(time: number): Letter[];
}

interface Relay {
  /** Sends what a record that was just stored sends. */
  forward(outgoing: Outgoing): Promise<Outcome[]>;
  /** Writes a receipt, fires due timers and sends what a dead hub left. Call it a few times a second. */
  sweep(): void;
}

export function createRelay(world: World, agenda: Agenda): Relay {
  const sending = new Set<number>();
  const firing = new Set<string>();
  let delivered: number[] = [];

  async function forward({ position, letters }: Outgoing): Promise<Outcome[]> {
    if (letters.length === 0) return [];
    sending.add(position);
    const outcomes = await Promise.all(letters.map((letter) => insist(world, letter, PATIENCE)));
    if (outcomes.some(({ type }) => type === 'unavailable')) sending.delete(position);
    else delivered.push(position);
    return outcomes;
  }

  async function writeReceipt(): Promise<void> {
    const positions = delivered;
    delivered = [];
    // Without the receipt a later sweep sends them again, and writes another.
    await world.log.append('relay', { type: 'receipt', delivered: positions }).catch(() => null);
    for (const position of positions) sending.delete(position);
  }

  async function fire(timer: Letter): Promise<void> {
    const key = JSON.stringify(timer);
    if (firing.has(key)) return;
    firing.add(key);
    const outcome = await insist(world, timer, PATIENCE);
    // A timer whose step throws stays due. It must not fill the log with parked copies.
    if (outcome.type !== 'refused') firing.delete(key);
  }

  return {
    forward,
    sweep() {
      if (delivered.length > 0) void writeReceipt();
      for (const timer of agenda.timersDue(world.now())) void fire(timer);
      for (const outgoing of agenda.unsent(world.now() - GRACE)) {
        if (!sending.has(outgoing.position)) void forward(outgoing);
      }
    },
  };
}
