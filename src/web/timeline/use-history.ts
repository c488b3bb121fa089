import { useEffect, useMemo, useState } from 'react';
import { useFeed } from '../live/live.tsx';
import { useSession } from '../session/session.tsx';
import { unbroken, UNREAD } from './history.ts';
import { createReader } from './reader.ts';

export type LiveHistory = ReturnType<typeof useHistory>;

/** A stretch of a channel's messages, kept up to date. It is empty until the first `goTo`. */
export function useHistory(channel: string) {
  const { client } = useSession();
  const [{ known, from, to, activity }, show] = useState(UNREAD);
  /** Where the last `goTo` led: a message, or with null the end. */
  const [arrival, arrive] = useState<{ message: string | null }>({ message: null });
  const [problem, setProblem] = useState<string | null>(null);
  const [reader] = useState(() => createReader(client, channel, { show, arrive, setProblem }));

  useFeed((event) => {
    if (event.type === 'activity' || (event.type === 'message' && event.message.channel === channel))
      reader.hear(event);
  });
  useEffect(() => reader.stop, [reader]);

  return {
    messages: useMemo(() => unbroken(known, { from, to }), [known, from, to]),
    known,
    activity,
    arrival,
    problem,
    loaded: from <= to,
    hasEarlier: Number.isFinite(from),
    hasLater: Number.isFinite(to),
    reader,
  };
}
