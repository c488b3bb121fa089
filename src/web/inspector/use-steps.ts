import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { followSteps, STEPS_AT_ONCE } from '../../client/steps.ts';
import type { ActorHistory } from '../../protocol/history.ts';
import { useSession } from '../session/session.tsx';

/** A page that is left open on a busy channel lets go of its oldest steps. */
const MOST_KEPT = 2000;

function withLater(known: ActorHistory, page: ActorHistory): ActorHistory {
  const steps = [...known.steps, ...page.steps];
  const room = Math.max(MOST_KEPT, known.steps.length);
  const more = known.more || steps.length > room;
  return { ...page, steps: steps.slice(-room), names: { ...known.names, ...page.names }, more };
}

const withEarlier = (known: ActorHistory, page: ActorHistory): ActorHistory => ({
  ...known,
  steps: [...page.steps, ...known.steps],
  names: { ...page.names, ...known.names },
  more: page.more,
});

/** An actor's history, kept up to date. */
export function useSteps(actor: string) {
  const { client } = useSession();
  const [history, setHistory] = useState<ActorHistory>();
  const [connected, setConnected] = useState(true);
  const [refusal, setRefusal] = useState<Error>();

  useEffect(() => {
    const leaving = new AbortController();
    followSteps(client, {
      actor,
      signal: leaving.signal,
      onConnection: setConnected,
      onPage: (page, isFirst) => setHistory((known) => (known && !isFirst ? withLater(known, page) : page)),
    }).catch(setRefusal);
    return () => leaving.abort();
  }, [client, actor]);

  const earlier = useMutation({
    mutationFn: (before: number | undefined) => client.call('steps', { actor, before, limit: STEPS_AT_ONCE }),
    onSuccess: (page, before) =>
      setHistory((known) =>
        known && known.steps[0]?.position === before ? withEarlier(known, page) : known,
      ),
  });

  return { history, connected, refusal, earlier };
}
