import type { ActorHistory } from '../protocol/history.ts';
import { type Client, HubRefusal } from './client.ts';

export const STEPS_AT_ONCE = 200;
const RECONNECT_DELAY = 500;
/** The hub answers within 10 s, so a longer silence is a dead connection. */
const SILENCE = 25_000;

interface StepsOptions {
  actor: string;
  signal: AbortSignal;
  /** First the newest page, then each time what came after it. */
  onPage: (page: ActorHistory, isFirst: boolean) => void;
  onConnection?: (connected: boolean) => void;
}

/** Follows an actor's history until `signal` aborts, with no step missed or repeated. Rejects only when the hub refuses. */
export async function followSteps(client: Client, { actor, signal, onPage, onConnection }: StepsOptions) {
  for (let after: number | undefined, lost = false; !signal.aborted;) {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(SILENCE)]);
    try {
      // This call does not wait for news, so it shows at once that the hub is back.
      if (lost) await client.call('steps', { actor, limit: 1 }, patience);
      lost = false;
      onConnection?.(true);
      const page = await client.call('steps', { actor, after, limit: STEPS_AT_ONCE }, patience);
      onPage(page, after === undefined);
      after = page.steps.at(-1)?.position ?? after ?? 0;
    } catch (error) {
      if (error instanceof HubRefusal && error.status < 500) throw error;
      if (signal.aborted) return;
      lost = true;
      onConnection?.(false);
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY));
    }
  }
}
