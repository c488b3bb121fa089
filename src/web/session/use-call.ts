import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { Input } from '../../protocol/api.ts';
import type { RouteName } from '../../protocol/routes.ts';
import { useSession } from './session.tsx';

const PATIENCE = 30_000;

/** A call that a person's click makes. Its effect on messages comes back through the feed. */
export function useCall<Name extends RouteName>(name: Name) {
  const { client } = useSession();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input: Input<Name>) => client.call(name, input, AbortSignal.timeout(PATIENCE)),
    // It may have failed because the page is out of date.
    onError: () => void queries.invalidateQueries(),
  });
}
