// Database clients, ssh and the like know no proxy. For them an allowed host is also on the session's loopback.

import net from 'node:net';
import type { Endpoint } from '../system/outbound.ts';
import { PORT } from './network.ts';

/** A place `at` which the node listens inside, and passes connections on `to` a host. */
export interface Door {
  at: Endpoint;
  to: Endpoint;
}

const isAlias = (host: string): boolean => host !== 'localhost' && net.isIP(host) === 0;

/** Each name gets a loopback address of its own. An address that is not a loopback one can have no door. */
export function doorsFor(hosts: readonly Endpoint[]): Door[] {
  const names = [...new Set(hosts.map(({ host }) => host).filter(isAlias))];
  const doors = new Map<string, Door>();
  for (const to of hosts) {
    const { host, port } = to;
    const address =
      host === 'localhost' ? '127.0.0.1' : isAlias(host) ? `127.61.128.${names.indexOf(host) + 1}` : host;
    if (address.startsWith('127.') && !(address === '127.0.0.1' && port === PORT))
      doors.set(`${address}:${port}`, { at: { host: address, port }, to });
  }
  return [...doors.values()];
}

/** For the session's `/etc/hosts`. */
export const hostLines = (doors: readonly Door[]): string[] => [
  ...new Set(doors.filter(({ to }) => isAlias(to.host)).map(({ at, to }) => `${at.host} ${to.host}`)),
];
