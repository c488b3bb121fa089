import { createHash, type X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { connect, createSecureContext, rootCertificates, type SecureContext, type TLSSocket } from 'node:tls';
import { bareHost, type HubAddress } from './address.ts';

/** Debian and Arch; Fedora; openSUSE; Alpine and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Something answered, and could not show that it is the hub. It was sent nothing. */
export class Untrusted extends Error {
  override name = 'Untrusted';
}

export const pinOf = ({ publicKey }: X509Certificate): string =>
  createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('base64url');

function readFirst(files: string[]): [string] | undefined {
  const file = files.find((each) => existsSync(each));
  return file === undefined ? undefined : [readFileSync(file, 'utf8')];
}

let trusted: SecureContext | undefined;

/** By itself Node knows only the CAs that it ships with, and not one that a company has installed. */
export function systemTrust(): SecureContext {
  const { SSL_CERT_FILE = '', NODE_EXTRA_CA_CERTS = '' } = process.env;
  return (trusted ??= createSecureContext({
    ca: [
      ...(readFirst([SSL_CERT_FILE, ...SYSTEM_BUNDLES]) ?? rootCertificates),
      ...(readFirst([NODE_EXTRA_CA_CERTS]) ?? []),
    ],
  }));
}

function distrust(socket: TLSSocket, pin: string | undefined): string | null {
  if (pin !== undefined) {
    const certificate = socket.getPeerX509Certificate();
    if (certificate && pinOf(certificate) === pin) return null;
    return (
      'shows another key than its invite link named, so nothing was sent. Someone may be in between. ' +
      "If the hub's owner has changed its certificate, join again with a new link."
    );
  }
  if (socket.authorized) return null;
  // Typed as an error, this is its code.
  const code = String(socket.authorizationError);
  const refusal = (why: string, mend: string) =>
    `has a certificate that ${why} (${code}), so nothing was sent. ${mend}`;
  if (code === 'CERT_HAS_EXPIRED') return refusal('has expired', "The hub's owner must renew it.");
  if (code === 'CERT_NOT_YET_VALID') return refusal('is not valid yet', "Check this computer's clock.");
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return refusal('is for another name', "The hub's --url must be a name in the certificate.");
  return refusal(
    'this computer does not trust',
    'Was all of the link copied? For a private CA, name its certificate in NODE_EXTRA_CA_CERTS.',
  );
}

/** Gives a connection only once the other end has shown that it is this hub. */
export async function connectSecurely({ url, pin }: HubAddress, signal: AbortSignal): Promise<TLSSocket> {
  const { hostname, port, origin } = new URL(url);
  const host = bareHost(hostname);
  const socket = connect({
    host,
    port: Number(port || 443),
    servername: isIP(host) ? undefined : host,
    // The verdict is given below, before anyone can write to the socket.
    rejectUnauthorized: false,
    ...(pin === undefined ? { secureContext: systemTrust() } : { ca: [] }),
  });
  try {
    await once(socket.setNoDelay(), 'secureConnect', { signal });
    const reason = distrust(socket, pin);
    if (reason !== null) throw new Untrusted(`The hub at ${origin} ${reason}`);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
