import { wrongUsage } from './values.ts';

const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);

/** Takes `<hub>/join#SECRET` apart. No message repeats the link, since it is a credential. */
export function readLink(typed: string): { url: string; secret: string } {
  const link = URL.parse(typed.trim().replace(/^[<"']|[>"']$/g, ''));
  const prefix = link && /^(.*)\/join\/?$/.exec(link.pathname)?.[1];
  if (!link || typeof prefix !== 'string' || !['http:', 'https:'].includes(link.protocol))
    return wrongUsage('This is not an invite. One looks like http://127.0.0.1:4600/join#SECRET.');
  if (link.hash.length < 2)
    wrongUsage('The link has lost the part after #. Copy all of it, and put it in quotes.');
  if (link.protocol === 'http:' && !isLoopback(link.hostname))
    throw new Error(`Plain http would send the sign-in to ${link.host} unencrypted. Ask for an https link.`);
  return { url: link.origin + prefix, secret: link.hash.slice(1) };
}

export function isSameHub(one: string, other: string): boolean {
  const plain = (url: string) => url.replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1');
  return plain(one) === plain(other);
}
