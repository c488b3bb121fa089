import { useQueryClient } from '@tanstack/react-query';
import {
  createContext,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from 'react';
import { follow } from '../../client/feed.ts';
import type { FeedEvent, Message } from '../../protocol/resources.ts';
import { useSession } from '../session/session.tsx';
import { useIsOnDuty, useIsVisible } from './attention.ts';
import { announce } from './notifications.ts';
import { createRefresh } from './refresh.ts';

type Listener = (event: FeedEvent) => void;

const LiveContext = createContext({ listeners: new Set<Listener>(), reconnecting: false });

export const useIsReconnecting = (): boolean => use(LiveContext).reconnecting;

/** Hears the feed from now on. What happened before, a read that starts after this effect has. */
export function useFeed(listener: Listener): void {
  const { listeners } = use(LiveContext);
  const hear = useEffectEvent(listener);
  useEffect(() => {
    const own: Listener = (event) => hear(event);
    listeners.add(own);
    return () => void listeners.delete(own);
  }, [listeners]);
}

/** Whether a message counts among the reader's unread, as it does for the hub. */
export const isFromOthers = ({ kind, author }: Message, reader: string): boolean =>
  kind !== 'text' || author !== reader;

/** The page's one feed, for all of the reader's channels. It has whatever it outdates read again. */
export function LiveProvider({ children }: { children: ReactNode }) {
  const { client, me, start } = useSession();
  const queries = useQueryClient();
  const [refresh] = useState(() => createRefresh(queries));
  const [listeners] = useState(() => new Set<Listener>());
  const [reconnecting, setReconnecting] = useState(false);
  const position = useRef(start);

  function onMessage(message: Message): void {
    const readUpTo = me.channels.find(({ name }) => name === message.channel)?.readUpTo ?? 0;
    if (message.order > readUpTo && isFromOthers(message, me.account.handle)) refresh('me');
    if (message.task) refresh('tasks');
    if (queries.getQueryState(['message', message.id])) refresh('message', message.id);
    announce(message, me);
  }
  const onEvent = useEffectEvent((event: FeedEvent) => {
    for (const listener of listeners) listener(event);
    if (event.type === 'position') position.current = event.position;
    if (event.type === 'message') onMessage(event.message);
    if (event.type !== 'channel') return;
    refresh('channel', event.channel);
    refresh('me');
    refresh('tasks');
  });

  // A browser opens only six connections to one host. So of the hidden tabs one follows, for the
  // notifications, and the others catch up later.
  const [visible, onDuty] = [useIsVisible(), useIsOnDuty()];
  const following = visible || onDuty;
  useEffect(() => {
    if (!following) return undefined;
    const leaving = new AbortController();
    let lost = false;
    follow(client, {
      after: position.current,
      signal: leaving.signal,
      onEvent: (event) => onEvent(event),
      onConnection(connected) {
        setReconnecting(!connected);
        // The feed does not tell of a channel that the reader has lost meanwhile.
        if (connected && lost) for (const key of ['me', 'channel', 'tasks']) refresh(key);
        lost = !connected;
      },
    }).catch(() => refresh('me'));
    return () => leaving.abort();
  }, [client, refresh, following]);

  const live = useMemo(() => ({ listeners, reconnecting }), [listeners, reconnecting]);
  return <LiveContext value={live}>{children}</LiveContext>;
}
