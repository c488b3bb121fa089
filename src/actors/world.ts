import type { Letter, Log, Outcome } from '../protocol/records.ts';

/** All that the runtime touches, so that a simulation can stand in for it. */
export interface World {
  log: Log;
  /** Hands a letter to its actor, on whichever hub answers. Never rejects. */
  deliver(letter: Letter): Promise<Outcome>;
  /** Milliseconds since 1970. */
  now(): number;
  sleep(duration: number): Promise<void>;
  random(): number;
}

/** Delivers until there is an answer, or `patience` has passed. Letters are harmless to repeat. */
export async function insist(world: World, letter: Letter, patience: number): Promise<Outcome> {
  const end = world.now() + patience;
  for (let pause = 20; ; pause = Math.min(2 * pause, 500)) {
    const outcome = await world.deliver(letter);
    if (outcome.type !== 'unavailable' || world.now() >= end) return outcome;
    await world.sleep(pause);
  }
}
