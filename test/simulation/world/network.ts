import type { Process } from './clock.ts';
import type { Simulation } from './simulation.ts';

export const TRAFFIC = ['letter', 'push', 'heartbeat', 'call', 'answer'] as const;
export const MISHAPS = ['lost', 'repeated', 'delayed', 'reordered'] as const;
type Traffic = (typeof TRAFFIC)[number] | 'web';

/** Carries messages between processes, as badly as the weather says. */
export function createNetwork(sim: Simulation) {
  const { clock, chance } = sim;
  const lastArrivals = new Map<string, number>();
  let quietAt = 0;

  function carry(kind: Traffic, from: Process, to: Process, arrive: () => void): void {
    const delay = sim.happens(`${kind} delayed`) ? chance.span(20, 30_000) : chance.between(1, 3);
    const [route, arrival] = [`${kind} ${from.name} ${to.name}`, clock.time() + delay];
    if (arrival < lastArrivals.get(route) - 3) sim.count(`${kind} reordered`);
    lastArrivals.set(route, arrival);
    if (delay > 3) quietAt = Math.max(quietAt, arrival);
    clock.after(delay, to, () => to.cutOff || arrive());
  }

  function send(kind: Traffic, from: Process, to: Process | undefined, arrive: () => void): void {
    if (!to || from.dead || from.cutOff || sim.happens(`${kind} lost`)) return;
    carry(kind, from, to, arrive);
    if (sim.happens(`${kind} repeated`)) carry(kind, from, to, arrive);
  }

  return {
    send,
    /** No delayed message is still on its way. */
    isQuiet: () => clock.time() > quietAt,

    /** Rejects with what `serve` threw, or when no answer comes in time. */
    request: <Answer>(
      kind: Traffic,
      from: Process,
      to: Process | undefined,
      patience: number,
      serve: () => Answer,
    ) =>
      new Promise<Awaited<Answer>>((resolve, reject) => {
        // The bus says at once when nobody listens.
        const timer = clock.after(to ? patience : 5, from, () => reject(new Error('There was no answer.')));
        const answer = (settle) => (value) =>
          send('answer', to, from, () => {
            timer.cancel();
            settle(value);
          });
        send(kind, from, to, () => void (async () => serve())().then(answer(resolve), answer(reject)));
      }),
  };
}
