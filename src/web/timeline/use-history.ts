import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useId, useMemo, useReducer, useRef, useState, useSyncExternalStore } from 'react';
import { follow } from '../../client/feed.ts';
import { useSession } from '../session/session.tsx';
import { learn, unbroken, UNREAD } from './history.ts';

export type LiveHistory = ReturnType<typeof useHistory>;

/** A channel's newest messages, kept up to date. It also has the channel read again when that changes. */
export function useHistory(channel: string) {
  const { client } = useSession();
  const queries = useQueryClient();
  const [{ known, from, activity }, dispatch] = useReducer(learn, UNREAD);
  const [reconnecting, setReconnecting] = useState(false);
  const [refusal, setRefusal] = useState<Error | null>(null);

  const readPage = async (before?: number, signal?: AbortSignal) => {
    const page = await client.call('messages', { channel, before }, signal);
    dispatch({ type: 'page', ...page });
    return page.position;
  };
  const visit = useId();
  const { data: start, error } = useQuery({
    queryKey: ['newest messages', channel, visit],
    queryFn: ({ signal }) => readPage(undefined, signal),
    staleTime: 'static',
    gcTime: 0,
  });
  const earlier = useMutation({ mutationFn: () => readPage(from) });

  // A browser opens only six connections to one host, so a hidden tab gives up its feed and catches up later.
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  const position = useRef<number>(undefined);
  useEffect(() => {
    if (start === undefined || !visible) return undefined;
    const leaving = new AbortController();
    const readChannel = () => void queries.invalidateQueries({ queryKey: ['channel', channel] });
    follow(client, {
      channel,
      after: position.current ?? start,
      signal: leaving.signal,
      onEvent(event) {
        if (event.type === 'position') position.current = event.position;
        else if (event.type === 'channel') readChannel();
        else dispatch(event);
      },
      onConnection(connected) {
        setReconnecting(!connected);
        if (connected) readChannel();
      },
    }).catch((cause: Error) => {
      setRefusal(cause);
      void queries.invalidateQueries({ queryKey: ['me'] });
    });
    return () => leaving.abort();
  }, [client, queries, channel, start, visible]);

  return {
    messages: useMemo(() => unbroken(known, from), [known, from]),
    known,
    activity,
    loaded: from !== Infinity,
    more: Number.isFinite(from),
    earlier,
    reconnecting,
    refusal: error ?? refusal,
  };
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}
