import { setTimeout as sleep } from 'node:timers/promises';
import type { Viewer } from '../accounts/visibility.ts';
import { currentCard } from '../machines/card.ts';
import { cardOf } from '../protocol/ids.ts';
import { SECOND } from '../protocol/limits.ts';
import type { FeedEvent } from '../protocol/resources.ts';
import type { LiveActivity } from '../protocol/uplink.ts';
import { showMessage } from '../views/message-view.ts';
import type { Views } from '../views/views.ts';
import { agentOn } from './lines.ts';
import type { Services } from './services.ts';

const KEEP_ALIVE = 10 * SECOND;
/** Changes that come within this time go out together, and a card that changed twice goes out once. */
const GATHERING = 15;
const POSITIONS_AT_ONCE = 1000;
/** A reader this far behind misses live activity, which is not kept for anyone. */
const MOST_UNSENT_ACTIVITY = 20;

interface Subscription {
  viewer: Viewer;
  after: number;
  channel: string | undefined;
  /** Settles when the reader has room for more. */
  send(event: FeedEvent): Promise<void>;
  signal: AbortSignal;
}

/** Tells whether a channel may have changed since a position. All feeds share it, so that quiet ones read nothing. */
function watchChannels(views: Views) {
  const changedBy = new Map<string, number>();
  let [from, upTo] = [0, 0];
  return (channel: string, since: number): boolean => {
    const position = views.position();
    if (position > upTo + POSITIONS_AT_ONCE) from = position;
    else if (position > upTo) for (const name of views.stirredChannels(upTo)) changedBy.set(name, position);
    upTo = position;
    return Math.max(from, changedBy.get(channel) ?? 0) > since;
  };
}

/** Live feeds. Each reads the views from its own position, a message at a time, so a slow reader costs no memory. */
export function createFeeds({ views, reader }: Pick<Services, 'views' | 'reader'>) {
  const watchers = new Set<(channel: string, event: FeedEvent) => void>();
  const mayHaveChanged = watchChannels(views);

  async function serve(subscription: Subscription): Promise<void> {
    const { viewer, signal } = subscription;
    const isWanted = (name: string) => (subscription.channel ?? name) === name;
    const isVisible = (name: string) =>
      isWanted(name) && viewer.isSignedIn() && views.role(viewer.account.handle, name) !== undefined;

    let unsent = 0;
    const watcher = (channel: string, event: FeedEvent) => {
      if (unsent >= MOST_UNSENT_ACTIVITY || !isVisible(channel)) return;
      unsent++;
      void subscription.send(event).finally(() => unsent--);
    };
    watchers.add(watcher);
    signal.addEventListener('abort', () => watchers.delete(watcher));

    let joined = viewer.channels();
    for (let cursor = subscription.after, lastSent = -Infinity; !signal.aborted && viewer.isSignedIn();) {
      const upTo = Math.min(views.position(), cursor + POSITIONS_AT_ONCE);
      const before = joined;
      joined = viewer.channels();
      const left = before === joined ? [] : before.filter(({ name }) => isWanted(name) && !isVisible(name));
      const stirred = joined
        .map(({ name }) => name)
        .filter((name) => isWanted(name) && mayHaveChanged(name, cursor));
      const changes = stirred.length > 0 ? views.changes(cursor, upTo, stirred) : [];
      for (const { name } of left) await subscription.send({ type: 'channel', channel: name });
      for (const { channel, message } of changes) {
        if (signal.aborted) return;
        const row = message !== null && isVisible(channel) && views.message(message);
        if (row) await subscription.send({ type: 'message', message: await showMessage(row, reader) });
        if (message === null) await subscription.send({ type: 'channel', channel });
      }
      cursor = upTo;
      if (left.length + changes.length > 0 || performance.now() - lastSent >= KEEP_ALIVE) {
        await subscription.send({ type: 'position', position: cursor });
        lastSent = performance.now();
      }
      const caughtUp = views.position() <= cursor;
      if (caughtUp)
        await views.until(() => views.position() > cursor, {
          signal,
          patience: lastSent + KEEP_ALIVE - performance.now(),
        });
      await sleep(caughtUp ? GATHERING : 0);
    }
  }

  return {
    serve,
    /** Passes a session's thinking on to those who are looking, if it comes from the holder. */
    show(line: string, { part, activity }: LiveActivity): void {
      if (watchers.size === 0) return;
      const agent = agentOn(line, views);
      const { id, lease, request } = views.snapshots.part(part)?.context ?? {};
      if (!id || !request || lease?.holder?.agent !== agent) return;
      const event = {
        type: 'activity',
        card: cardOf(id, currentCard(lease.cards).number),
        activity,
      } as const;
      for (const watcher of watchers) watcher(request.channel, event);
    },
  };
}

export type Feeds = ReturnType<typeof createFeeds>;
