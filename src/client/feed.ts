import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { FeedEvent } from '../protocol/resources.ts';
import { EVENTS_PATH } from '../protocol/routes.ts';
import { type Client, HubRefusal } from './client.ts';

const RECONNECT_DELAY = 500;
/** The hub sends its position every 10 s, so a longer silence is a dead connection. */
const SILENCE = 25_000;

interface FeedOptions {
  /** The position of the read that this feed continues. The default is now. */
  after?: number;
  channel?: string;
  signal: AbortSignal;
  onEvent(event: FeedEvent): void;
  onConnection?(connected: boolean): void;
}

/**
 * Follows the hub until `signal` aborts, reconnecting where it left off. A message may come twice, with
 * the same id. Rejects only when the hub refuses.
 */
export async function follow(client: Client, options: FeedOptions): Promise<void> {
  const { channel, signal } = options;
  let { after } = options;
  while (!signal.aborted) {
    const attempt = new AbortController();
    const hangUp = () => attempt.abort();
    let silence = setTimeout(hangUp, SILENCE);
    signal.addEventListener('abort', hangUp);
    try {
      const { body } = await client.request('GET', EVENTS_PATH, { after, channel }, attempt.signal);
      options.onConnection?.(true);
      const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      const reader = events?.getReader();
      for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
        clearTimeout(silence);
        silence = setTimeout(hangUp, SILENCE);
        const event = JSON.parse(next.value.data) as FeedEvent;
        if (event.type === 'position') after = event.position;
        options.onEvent(event);
      }
    } catch (error) {
      if (error instanceof HubRefusal && error.status < 500) throw error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener('abort', hangUp);
      hangUp();
    }
    if (signal.aborted) return;
    options.onConnection?.(false);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY));
  }
}
