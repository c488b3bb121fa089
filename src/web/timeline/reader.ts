import { type Client, HubRefusal } from '../../client/client.ts';
import type { FeedEvent } from '../../protocol/resources.ts';
import { type History, type HistoryPage, isOutdated, learn, UNREAD } from './history.ts';
import { readAfter, readAround, readBefore } from './pages.ts';

const RETRY_DELAY = 1000;

/** The newest message, one by its id, or the first after an `order`. */
type Destination = 'latest' | { message: string } | { after: number };

/** Asking again would change nothing. */
const isFinal = (error: unknown): error is HubRefusal => error instanceof HubRefusal && error.status < 429;

interface Outlets {
  show: (history: History) => void;
  arrive: (arrival: { message: string | null }) => void;
  setProblem: (problem: string | null) => void;
}

/** Does one read at a time, and repeats it until the hub answers or another takes its place. */
export function createReader(client: Client, channel: string, { show, arrive, setProblem }: Outlets) {
  let history = UNREAD;
  let reading = Infinity;
  let running: AbortController | null = null;

  const hear = (event: FeedEvent | HistoryPage) => show((history = learn(history, event, reading)));

  function stop(): void {
    running?.abort();
    running = null;
  }

  /** `attempt` gives false to be tried again. */
  async function run(attempt: (signal: AbortSignal) => Promise<boolean>): Promise<void> {
    stop();
    const { signal } = (running = new AbortController());
    while (!signal.aborted) {
      try {
        if (await attempt(signal)) break;
      } catch (error) {
        if (isFinal(error)) {
          setProblem(error.message);
          break;
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
      }
    }
    if (!signal.aborted) running = null;
  }

  function take(page: HistoryPage, signal: AbortSignal): boolean {
    if (signal.aborted || isOutdated(page, history)) return false;
    hear(page);
    return true;
  }

  async function find(destination: Destination, signal: AbortSignal) {
    if (destination === 'latest') return undefined;
    if ('after' in destination)
      return (await client.call('messages', { channel, ...destination, limit: 1 }, signal)).messages[0];
    try {
      const found =
        history.known.get(destination.message) ?? (await client.call('message', destination, signal));
      if (found.channel === channel) return found;
    } catch (error) {
      if (!isFinal(error)) throw error;
    }
    setProblem(`#${channel} has no message ${destination.message}.`);
    return undefined;
  }

  return {
    hear,
    stop,
    dismiss: () => setProblem(null),
    /** Tells which `order` is in view. */
    look: (order: number) => void (reading = order),

    goTo: (destination: Destination): void =>
      void run(async (signal) => {
        setProblem(null);
        const found = await find(destination, signal);
        const order = found?.order ?? Infinity;
        if (order < history.from || order > history.to) {
          const page = await (found ? readAround : readBefore)(client, channel, order, signal);
          if (!take(page, signal)) return false;
        }
        if (!signal.aborted) arrive({ message: found?.id ?? null });
        return true;
      }),

    extend(side: 'earlier' | 'later'): void {
      const [read, edge] = side === 'earlier' ? [readBefore, history.from] : [readAfter, history.to];
      if (running || !Number.isFinite(edge)) return;
      void run(async (signal) => take(await read(client, channel, edge, signal), signal));
    },
  };
}
