// From `--listen`, `--url`, `--cert` and `--key` to the port on which a team is served.

import { X509Certificate } from 'node:crypto';
import path from 'node:path';
import { createServer } from 'node:tls';
import { type Credentials, namesIn, readSupplied, watchSupplied } from '../../hub/certificate.ts';
import { ownCertificate } from '../../hub/own-certificate.ts';
import type { TeamPort } from '../../hub/ports.ts';
import { bareHost, hostInUrl, isLoopback } from '../../system/address.ts';
import type { Home } from '../../system/home.ts';
import { writeJson } from '../../system/json-file.ts';
import { pinOf } from '../../system/tls.ts';
import { isEverywhere, type ListenAddress } from '../addresses.ts';
import { readServed, type Served } from '../link.ts';
import { tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';
import type { Lifetime } from './lifetime.ts';
import { checkListenHost, reachableAddress } from './reachable.ts';

export interface Serving extends Partial<Credentials> {
  port?: number;
  listen?: ListenAddress;
  url?: string;
}

type Plan = TeamPort & { notes: string[] };

const hostOf = (url: string) => bareHost(new URL(url).hostname);

function suppliedFiles({ cert, key, listen }: Serving): Credentials | undefined {
  if (cert === undefined && key === undefined) return undefined;
  if (cert === undefined || key === undefined) wrongUsage('Give both --cert and --key.');
  if (!listen) wrongUsage('Say where to serve with this certificate, such as --listen :4600.');
  return { cert, key };
}

export function checkServing(serving: Serving): void {
  const files = suppliedFiles(serving);
  if (files) readSupplied(files);
}

/** Plain HTTP is safe only on loopback, and a proxy is there only if the URL is not the hub's own port. */
function isBehindProxy({ listen, url }: Serving, port: number): boolean {
  if (url === undefined || (listen && !isLoopback(listen.host ?? ''))) return false;
  return !isLoopback(hostOf(url)) || Number(new URL(url).port || 443) !== port;
}

/** Takes up a renewed certificate without a restart, and keeps the last good one. */
function serveSupplied(files: Credentials, name: string, lifetime: Lifetime) {
  const tls = createServer(readSupplied(files, name));
  lifetime.atEnd(
    watchSupplied(files, () => {
      try {
        tls.setSecureContext(readSupplied(files, name));
        tell(`Serving the new certificate in ${files.cert}.`);
      } catch (error) {
        tell(`The earlier certificate is still served. ${(error as Error).message}`);
      }
    }),
  );
  return tls;
}

/** Undefined for a hub that stays on loopback. `usualPort` is for an address that names none. */
export async function planTeamPort(
  home: Home,
  serving: Serving,
  usualPort: number,
  lifetime: Lifetime,
): Promise<Plan | undefined> {
  const { listen, url } = serving;
  const files = suppliedFiles(serving);
  if (!listen && url === undefined) return undefined;
  const host = listen ? listen.host : '127.0.0.1';
  const port = listen?.port ?? usualPort;
  if (url !== undefined && !files && isBehindProxy(serving, port))
    return { host, port, url: () => url, notes: ['A reverse proxy must serve that address.'] };
  if (!isEverywhere(host)) await checkListenHost(host, port);

  function workOutName(): string {
    if (!isEverywhere(host)) return host;
    const named = files ? namesIn(new X509Certificate(readSupplied(files).cert)) : [];
    const earlier = readServed(home)?.url;
    return (
      named.find((each) => !each.startsWith('*')) ??
      reachableAddress({ host, port, earlier: earlier && hostOf(earlier) })
    );
  }
  const name = url === undefined ? workOutName() : hostOf(url);
  const place = {
    host,
    port,
    url: (taken: number) => url ?? new URL(`https://${hostInUrl(name)}:${taken}`).origin,
  };
  if (files) return { ...place, tls: serveSupplied(files, name, lifetime), notes: [] };

  const names = [name, ...(isEverywhere(host) ? [] : [host]), 'localhost', '127.0.0.1'];
  const own = await ownCertificate(home.hub.certificate, names);
  const certificate = new X509Certificate(own.cert);
  const notes = [
    "The hub has made its own certificate, so a browser warns once. Go on only if the browser's SHA-256 fingerprint is:",
    `  ${certificate.fingerprint256}`,
  ];
  return { ...place, tls: createServer(own), pin: pinOf(certificate), notes };
}

export const addressAsTyped = ({ host, port }: ListenAddress): string =>
  port === undefined ? hostInUrl(host ?? '*') : `${hostInUrl(host ?? '')}:${port}`;

/** The values of the options, so that they mean the same in any folder. */
export const servingAsTyped = ({ listen, url, cert, key }: Serving) => ({
  listen: listen && addressAsTyped(listen),
  url,
  cert: cert && path.resolve(cert),
  key: key && path.resolve(key),
});

function asTyped(serving: Serving): string {
  const quoted = (text: string) => (/^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  return Object.entries(servingAsTyped(serving))
    .flatMap(([name, value]) => (value ? `--${name} ${quoted(value)}` : []))
    .join(' ');
}

/**
 * What to say of who can reach the hub. Only the command line ever opens a port to the network, so an earlier
 * run's options are remembered just to remind of them.
 */
export async function noteServing(
  home: Home,
  serving: Serving,
  plan: Plan | undefined,
  url: string,
): Promise<string[]> {
  const earlier = readServed(home);
  if (!plan)
    return earlier
      ? [`Other computers cannot reach this hub now. To serve them again, add: ${earlier.options}`]
      : [];
  await writeJson(home.hub.served, { url, options: asTyped(serving) } satisfies Served);
  const moved = earlier && earlier.url !== url;
  return [
    `The team reaches this hub at ${url}.`,
    ...plan.notes,
    ...(moved ? [`Computers that joined at ${earlier.url} need to join again with a new link.`] : []),
  ];
}
