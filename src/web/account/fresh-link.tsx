import { useQuery } from '@tanstack/react-query';
import type { Closable } from '../forms/form.tsx';
import { LinkDialog } from '../manage/invite.tsx';
import { useSession } from '../session/session.tsx';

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
    <LinkDialog
      title={`A link for @${handle}`}
      handle={handle}
      link={data?.link ?? null}
      problem={error?.message}
      machine={machine}
      onClose={onClose}
    />
  );
}
