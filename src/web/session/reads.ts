// What several pages read. The feed keeps each of these fresh, by the start of its key.

import { skipToken, useQuery } from '@tanstack/react-query';
import { useSession } from './session.tsx';

export function useChannel(channel: string | undefined) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['channel', channel],
    queryFn: channel ? ({ signal }) => client.call('channel', { channel }, signal) : skipToken,
  });
}

export function useSchedules(channel: string) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['channel', channel, 'schedules'],
    queryFn: ({ signal }) => client.call('schedules', { channel }, signal),
    staleTime: Infinity,
  }).data;
}

export function useProspects(channel: string, enabled: boolean) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['channel', channel, 'prospects'],
    queryFn: ({ signal }) => client.call('prospects', { channel }, signal),
    enabled,
  }).data;
}

export function useMessage(message: string | null) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['message', message],
    queryFn: message ? ({ signal }) => client.call('message', { message }, signal) : skipToken,
    gcTime: 0,
  });
}

export function useTask(task: string | null) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['tasks', 'one', task],
    queryFn: task ? ({ signal }) => client.call('task', { task }, signal) : skipToken,
    gcTime: 0,
  });
}
