import { type Client, createClient } from '../../client/client.ts';
import type { Output } from '../../protocol/api.ts';
import { inAnyOrder } from '../../system/any-hub.ts';
import type { Home } from '../../system/home.ts';
import { readSignIn, type SignIn, updateSignIn } from '../../system/sign-in.ts';
import { lightFetch } from '../http.ts';

/** A node's client of any hub of its cluster. It keeps the home's list of them current, for its next start too. */
export function nodeClient(home: Home, { url, pin, hubs }: SignIn, token: string): Client {
  const client = createClient({
    url,
    token,
    fetch: (target, init) => lightFetch(pin, hubs && inAnyOrder(hubs))(target, init),
  });

  async function learn(named: string[] | undefined): Promise<void> {
    if (String(named) === String(hubs)) return;
    hubs = named;
    if (readSignIn(home)?.node?.token === token) await updateSignIn(home, { url, hubs });
  }

  return {
    ...client,
    async call(name, input, signal) {
      const answer = await client.call(name, input, signal);
      if (name === 'connect') await learn((answer as Output<'connect'>).hubs);
      return answer;
    },
  };
}
