import { type HubAddress, refusePlain } from '../system/address.ts';
import type { Home } from '../system/home.ts';
import { readJson } from '../system/json-file.ts';
import { readSignIn } from '../system/sign-in.ts';
import { wrongUsage } from './values.ts';

/** How a home's hub last served its team. */
export interface Served {
  url: string;
  options: string;
}

export const readServed = (home: Home) => readJson(home.hub.served) as Served | undefined;

/** Takes `<hub>/join#SECRET.PIN` apart. No message repeats the link, since it is a credential. */
export function readLink(typed: string): HubAddress & { secret: string } {
  const link = URL.parse(typed.trim().replace(/^[<"']|[>"'.,]+$/g, ''));
  const prefix = link && /^(.*)\/join\/?$/.exec(link.pathname)?.[1];
  if (!link || typeof prefix !== 'string' || !['http:', 'https:'].includes(link.protocol))
    return wrongUsage('This is not an invite. One looks like http://127.0.0.1:4600/join#SECRET.');
  const [secret, pin] = link.hash.slice(1).split('.');
  if (!secret) wrongUsage('The link has lost the part after #. Copy all of it, and put it in quotes.');
  if (pin !== undefined && !/^[\w-]{43}$/.test(pin))
    wrongUsage('The end of the link is damaged. Copy all of it, and put it in quotes.');
  refusePlain(link);
  return { url: link.origin + prefix, secret, pin: link.protocol === 'https:' ? pin : undefined };
}

export function isSameHub(one: string, other: string): boolean {
  const plain = (url: string) => url.replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1');
  return plain(one) === plain(other);
}

/** Where this home finds the hub of an invite. A hub that has moved is known by its key. */
export function addressFor(home: Home, invite: HubAddress): HubAddress {
  const before = readSignIn(home);
  if (!before) return invite;
  if (readServed(home)?.url === invite.url) return before;
  if (isSameHub(before.url, invite.url)) return { url: before.url, pin: invite.pin };
  if (before.pin !== undefined && before.pin === invite.pin) return invite;
  throw new Error(
    `${home.root} belongs to the hub at ${before.url}, and this link is for ${invite.url}. ` +
      'The link still works: join with another folder as --home or MUSTER_HOME. ' +
      `If it is the same hub at a new address, delete ${home.signIn} and join again.`,
  );
}

/** A link at the address that this home uses, which beside the hub needs no certificate. */
export const linkFromHere = (home: Home, link: string): string =>
  `${String(readSignIn(home)?.url)}/join${new URL(link).hash}`;
