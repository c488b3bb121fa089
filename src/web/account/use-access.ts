import { useQuery, useQueryClient } from '@tanstack/react-query';
import type { Input } from '../../protocol/api.ts';
import { useSession } from '../session/session.tsx';

const queryKey = ['access'];

/** The accounts that the reader manages, each with its sign-ins and agents. The feed says nothing of them. */
export function useAccounts() {
  const { client } = useSession();
  return useQuery({
    queryKey,
    refetchInterval: 10_000,
    async queryFn({ signal }) {
      const [accounts, devices, agents] = await Promise.all([
        client.call('accounts', {}, signal),
        client.call('devices', {}, signal),
        client.call('agents', {}, signal),
      ]);
      return accounts.map((account) => ({
        ...account,
        devices: devices.filter((device) => device.account === account.handle && !device.revoked),
        agents: agents.filter(
          ({ name, state }) => name.startsWith(`${account.handle}/`) && state !== 'revoked',
        ),
      }));
    },
  });
}

export type ManagedAccount = NonNullable<ReturnType<typeof useAccounts>['data']>[number];

/** Each call settles once the page shows its effect. */
export function useAccessCall() {
  const { client } = useSession();
  const queries = useQueryClient();
  return async <Name extends 'revokeAccount' | 'revokeDevice' | 'revokeAgent' | 'createToken'>(
    name: Name,
    input: Input<Name>,
  ) => {
    const output = await client.call(name, input);
    await queries.invalidateQueries({ queryKey });
    return output;
  };
}
