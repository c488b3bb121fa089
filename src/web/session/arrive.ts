import { createClient, HubRefusal } from '../../client/client.ts';
import { inspectorPath } from '../inspector/address.ts';

const TOKEN = 'muster.token';

export type Arrival = { type: 'signed-in'; token: string } | { type: 'signed-out'; reason: string | null };

/** Trades the link that opened this page for a token, or finds the token of an earlier visit. */
export async function arrive(): Promise<Arrival> {
  // What follows a dot is the hub's key, for the command line.
  const [secret] = /^\/join\/?$/.test(location.pathname) ? location.hash.slice(1).split('.') : [];
  if (!secret) return earlierVisit(null);

  const actor = new URLSearchParams(location.search).get('inspect');
  history.replaceState(null, '', actor ? inspectorPath(encodeURIComponent(actor)) : '/');
  try {
    // By the prefix the hub knows to refuse a machine account's link, which is then still unused.
    const device = `browser ${navigator.userAgent}`.slice(0, 200);
    const { token, channels } = await createClient({ url: location.origin }).call('signIn', {
      secret,
      device,
    });
    localStorage.setItem(TOKEN, token);
    if (channels[0] && !actor) history.replaceState(null, '', `/c/${channels[0]}`);
    return { type: 'signed-in', token };
  } catch (error) {
    const reason = (error as Error).message;
    return isUnauthorized(error) ? earlierVisit(reason) : { type: 'signed-out', reason };
  }
}

function earlierVisit(reason: string | null): Arrival {
  const token = localStorage.getItem(TOKEN);
  return token ? { type: 'signed-in', token } : { type: 'signed-out', reason };
}

export function signOut(): void {
  localStorage.removeItem(TOKEN);
  location.assign('/');
}

/** The hub does not know this link or token, or no longer does. */
export const isUnauthorized = (error: unknown): boolean =>
  error instanceof HubRefusal && error.status === 401;
