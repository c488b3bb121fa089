import { useQuery } from '@tanstack/react-query';
import type { Closable } from '../forms/form.tsx';
import { ShownOnce } from '../forms/shown-once.tsx';
import { NextSteps } from '../manage/invite.tsx';
import { useSession } from '../session/session.tsx';
import { Problem } from '../ui/problem.tsx';

/** Another one-time link for an account that exists. */
export function FreshLink({ handle, machine, onClose }: Closable & { handle: string; machine: boolean }) {
  const { client } = useSession();
  const { data, error } = useQuery({
    queryKey: ['link', handle],
    queryFn: ({ signal }) => client.call('invite', { handle }, signal),
    staleTime: 'static',
    gcTime: 0,
    retry: false,
  });
  if (!data && !error) return null;
  return (
    <ShownOnce title={`A link for @${handle}`} onClose={onClose}>
      {data ? (
        <NextSteps handle={handle} link={data.link} machine={machine} />
      ) : (
        <Problem text={error?.message} />
      )}
    </ShownOnce>
  );
}
