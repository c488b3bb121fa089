import { QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useMemo, useState } from 'react';
import { type Client, createClient, HubRefusal } from '../../client/client.ts';
import type { Output } from '../../protocol/api.ts';
import { POSITION_HEADER, ROUTES } from '../../protocol/routes.ts';
import { Prose } from '../ui/prose.tsx';
import { Splash } from '../ui/splash.tsx';
import { isUnauthorized } from './arrive.ts';
import { SignedOut } from './signed-out.tsx';

export interface Session {
  client: Client;
  me: Output<'me'>;
  /** The hub's position at this page's first read. A feed from there misses nothing. */
  start: number;
}

const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession was called outside a SessionProvider');
  return session;
}

const queries = new QueryClient({
  // A hub on this computer is within reach also when the browser calls itself offline.
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (_, error) => !(error instanceof HubRefusal && error.status < 500),
      retryDelay: 1000,
    },
    mutations: { networkMode: 'always' },
  },
});

export function SessionProvider({ token, children }: { token: string; children: ReactNode }) {
  const [client] = useState(() => createClient({ url: location.origin, token }));
  const [start, setStart] = useState<number>();
  async function readMe({ signal }: { signal: AbortSignal }) {
    const response = await client.request(...ROUTES.me, {}, signal);
    setStart((first) => first ?? Number(response.headers.get(POSITION_HEADER)));
    return (await response.json()) as Output<'me'>;
  }
  const { data: me, error, failureReason } = useQuery({ queryKey: ['me'], queryFn: readMe }, queries);
  const session = useMemo(() => me && start !== undefined && { client, me, start }, [client, me, start]);

  if (isUnauthorized(error)) return <SignedOut reason="This browser’s sign-in is no longer valid." />;
  if (session) {
    return (
      <QueryClientProvider client={queries}>
        <SessionContext value={session}>{children}</SessionContext>
      </QueryClientProvider>
    );
  }
  return (
    failureReason && (
      <Splash title="Waiting for the hub">
        <p>
          <Prose text={failureReason.message} />
        </p>
      </Splash>
    )
  );
}
