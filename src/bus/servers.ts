import { checkServerIdentity, createSecureContext, type PeerCertificate, type SecureContext } from 'node:tls';
import type { ConnectionOptions } from '@nats-io/transport-node';
import { bareHost, hostInUrl, isLoopback } from '../system/address.ts';
import { systemTrust } from '../system/tls.ts';

const USUAL_PORT = 4222;

/** Reads `nats://host:port`, `tls://host:port` or `host:port`. */
export function readServer(server: string): { host: string; port: number; tls: boolean } {
  const url = URL.parse(server.includes('://') ? server : `nats://${server}`);
  if (!url?.hostname || !['nats:', 'tls:'].includes(url.protocol))
    throw new Error(`${server} is not the address of a NATS server. One looks like tls://nats.example:4222.`);
  return { host: bareHost(url.hostname), port: Number(url.port || USUAL_PORT), tls: url.protocol === 'tls:' };
}

export const isLocal = (server: string): boolean => isLoopback(readServer(server).host);

/** A cluster's own CA is the only one that counts for it. */
export const trustIn = (ca?: string): SecureContext => (ca ? createSecureContext({ ca }) : systemTrust());

/** How to connect to these servers so that no credential crosses a network in the clear. Throws if nothing can. */
export function safely(urls: string[], ca?: string): ConnectionOptions {
  const read = urls.map(readServer);
  const servers = read.map(({ host, port }) => `${hostInUrl(host)}:${port}`);
  const exposed = servers[read.findIndex(({ host, tls }) => !tls && !isLoopback(host))];
  if (exposed !== undefined)
    throw new Error(
      `Credentials would reach the NATS server at ${exposed} unencrypted. Give it a certificate, and name it to the hub as tls://${exposed}.`,
    );
  // A server may tell of peers that are not on loopback.
  if (!read.some(({ tls }) => tls)) return { servers, ignoreClusterUpdates: true };

  // The client takes no notice of `tls://` by itself, and checks a server named by its IP address as `localhost`.
  const tls = {
    secureContext: trustIn(ca),
    checkServerIdentity(_: string, certificate: PeerCertificate) {
      const problems = read.map(({ host }) => checkServerIdentity(host, certificate));
      return problems.includes(undefined) ? undefined : problems[0];
    },
  };
  return { servers, tls: tls as ConnectionOptions['tls'] };
}
