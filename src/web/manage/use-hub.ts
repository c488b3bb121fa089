import { useQueryClient } from '@tanstack/react-query';
import { HubRefusal } from '../../client/client.ts';
import type { Input, Output } from '../../protocol/api.ts';
import type { RouteName } from '../../protocol/routes.ts';
import { FieldProblems } from '../forms/use-form.ts';
import { useSession } from '../session/session.tsx';

const PATIENCE = 30_000;

/** The field that a refusal is about, where the call's schema does not say. */
export type Blame = (refusal: HubRefusal) => string | undefined;

/** Makes changes to a channel. Each settles once the page shows it. */
export function useHub(channel: string) {
  const { client } = useSession();
  const queries = useQueryClient();
  const refresh = () => queries.invalidateQueries({ queryKey: ['channel', channel] });

  return async <Name extends RouteName>(
    name: Name,
    input: Input<Name>,
    blame?: Blame,
  ): Promise<Output<Name>> => {
    try {
      const output = await client.call(name, input, AbortSignal.timeout(PATIENCE));
      await refresh();
      return output;
    } catch (error) {
      if (!(error instanceof HubRefusal) || error.status >= 500) throw error;
      // It may have failed because the page is out of date.
      void refresh();
      const { fieldProblems } = await import('./field-problems.ts');
      const field = blame?.(error);
      const fields = { ...(field && { [field]: error.message }) };
      throw new FieldProblems(error.message, fieldProblems(name, input) ?? fields);
    }
  };
}
