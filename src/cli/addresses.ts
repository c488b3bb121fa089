// Network addresses as people type them.

import type { ServerAddress } from '../bus/server-config.ts';
import { bareHost, hostInUrl } from '../system/address.ts';
import { wholeNumber, wrongUsage } from './values.ts';

export interface ListenAddress {
  /** Without one, every address of this computer. */
  host?: string;
  port?: number;
}

export function listenAddress(typed: string): ListenAddress {
  const text = typed.trim().replace(/^https?:\/\/|\/+$/gi, '');
  const parts = /^()(\d+)$/.exec(text) ?? /^(\[.*\]|[^:]*):([^:]*)$/.exec(text);
  const [host, port] = parts ? [parts[1] ?? '', parts[2]] : [text, undefined];
  const address = { port: port === undefined ? undefined : wholeNumber(0, 65_535)(port) };
  if (host === '*' || (host === '' && parts)) return address;
  const name = /[/@?#]/.test(host) ? undefined : URL.parse(`https://${hostInUrl(host)}`)?.hostname;
  if (!name) wrongUsage('Give an address such as :4600, 0.0.0.0, 192.168.1.20:4600 or [::]:4600.');
  return { ...address, host: bareHost(name) };
}

export const isEverywhere = (host: string | undefined): host is '0.0.0.0' | '::' | undefined =>
  host === undefined || host === '0.0.0.0' || host === '::';

/** Gives its origin. */
export function publicUrl(typed: string): string {
  const text = typed.trim();
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url || url.username || url.password || isEverywhere(bareHost(url.hostname)))
    wrongUsage('Give the address at which the team reaches this hub, such as https://muster.example.com.');
  if (url.protocol !== 'https:') wrongUsage('Use https://. Plain http would send sign-ins unencrypted.');
  if (/[^/]/.test(url.pathname) || url.search || url.hash)
    wrongUsage(`A hub needs a host name or a port of its own, with no path: ${url.origin}`);
  return url.origin;
}

const PORTS = { hub: 4600, server: 4222, toPeerPort: 2000 };

/** `HOST[:PORT[:PEER_PORT]]`. */
export function serverAddress(typed: string): ServerAddress {
  const [, name = '', ...ports] =
    /^(?:(?:nats|tls):\/\/)?(\[.+\]|[^:/@?#*]+)(?::(\d+))?(?::(\d+))?\/?$/i.exec(typed) ?? [];
  const host = bareHost(URL.parse(`https://${name}`)?.hostname ?? '');
  if (!host || isEverywhere(host))
    wrongUsage('Name each server as the others reach it, such as n1.example, 10.0.0.5:4222 or [fd00::5].');
  const port = wholeNumber(1, 65_535)(ports[0] ?? String(PORTS.server));
  return { host, port, peerPort: wholeNumber(1, 65_535)(ports[1] ?? String(port + PORTS.toPeerPort)) };
}

/** A bare host gets a hub's usual port, and a URL means what it says. */
export const hubUrl = (typed: string): string =>
  publicUrl(/:\/\/|:\d+\/?$/.test(typed) ? typed : `${typed.replace(/\/$/, '')}:${PORTS.hub}`);
