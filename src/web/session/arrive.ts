import { type Client, createClient, HubRefusal } from '../../client/client.ts';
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
    const device = `browser ${nameOfBrowser(navigator.userAgent)}`;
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

/** Each names those that it descends from too, so the order matters. */
const BROWSERS = { Edg: 'Edge', Firefox: 'Firefox', Chrome: 'Chrome', Safari: 'Safari' };
const SYSTEMS = {
  iPhone: 'iPhone',
  iPad: 'iPad',
  Android: 'Android',
  Mac: 'macOS',
  Windows: 'Windows',
  CrOS: 'ChromeOS',
  Linux: 'Linux',
};

/** What a person would know it by in a list of their devices. */
function nameOfBrowser(userAgent: string): string {
  const first = (names: object) =>
    Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1] as string | undefined;
  return `${first(BROWSERS) ?? 'A browser'} on ${first(SYSTEMS) ?? 'an unknown system'}`;
}

function earlierVisit(reason: string | null): Arrival {
  const token = localStorage.getItem(TOKEN);
  return token ? { type: 'signed-in', token } : { type: 'signed-out', reason };
}

/** Has the hub forget this browser's token too, so that a copy of it is of no use. */
export async function signOut(client: Client): Promise<void> {
  const own = (await client.call('devices', {})).find(({ current }) => current);
  if (own) await client.call('revokeDevice', { device: own.id });
  localStorage.removeItem(TOKEN);
  location.assign('/');
}

/** The hub does not know this link or token, or no longer does. */
export const isUnauthorized = (error: unknown): boolean =>
  error instanceof HubRefusal && error.status === 401;
