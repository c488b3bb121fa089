import { useQuery } from '@tanstack/react-query';
import type { Input } from '../../protocol/api.ts';
import { useSession } from '../session/session.tsx';

/** One page of tasks, which the feed keeps fresh. */
export function useTasks(which: Pick<Input<'tasks'>, 'only' | 'channel' | 'before'>) {
  const { client } = useSession();
  const limit = which.only === 'needs-me' ? 100 : 50;
  return useQuery({
    queryKey: ['tasks', which],
    queryFn: ({ signal }) => client.call('tasks', { ...which, limit }, signal),
    gcTime: 60_000,
  });
}
