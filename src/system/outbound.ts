import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import net from 'node:net';
import { ownNetworks, whyNotPublic } from './public-address.ts';

/** A host's name in lower case or its IP address, without brackets, and a port. */
export interface Endpoint {
  host: string;
  port: number;
}

/** How the places that others name, such as a session or an admin, are found and judged. */
export interface Routing {
  resolve(host: string): Promise<LookupAddress[]>;
  whyRefused(address: string, port: number): string | undefined;
}

export const publicOnly: Routing = {
  resolve: (host) => dns.lookup(host, { all: true }),
  whyRefused: (address) => whyNotPublic(address, ownNetworks()),
};

type Route = { allowed: true; connect(): net.Socket } | { allowed: false; reason: string };

/** People use these two for one another. */
const usualName = (host: string): string => (host === '127.0.0.1' ? 'localhost' : host);

/**
 * Resolves the name once, so that a second answer cannot differ from the one that was judged. What is in
 * `exceptions`, by its name or by an address of it, is not judged.
 */
export async function findRoute(
  host: string,
  port: number,
  routing: Routing,
  exceptions: readonly Endpoint[] = [],
): Promise<Route> {
  const isExcepted = (name: string) =>
    exceptions.some((each) => each.port === port && usualName(each.host) === usualName(name));
  const family = net.isIP(host);
  const addresses = family ? [{ address: host, family }] : await routing.resolve(host);
  const reasons = addresses.map(({ address }) =>
    isExcepted(host) || isExcepted(address) ? undefined : routing.whyRefused(address, port),
  );
  const allowed = addresses.filter((_, index) => reasons[index] === undefined);
  if (allowed.length === 0) return { allowed: false, reason: reasons[0] ?? `${host} has no address` };
  return {
    allowed: true,
    connect: () =>
      net.connect({
        host,
        port,
        allowHalfOpen: true,
        noDelay: true,
        autoSelectFamily: true,
        // A failure inside a synchronous answer would come before anyone listens for it.
        lookup: (_host, _options, answer) => setImmediate(answer, null, allowed),
      }),
  };
}
