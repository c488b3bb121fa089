/** Where a hub is, and how to know it. */
export interface HubAddress {
  url: string;
  /** The hash of its public key, where it made its own certificate. Otherwise a CA vouches for it. */
  pin?: string;
  /** The hubs of its cluster, in the order in which to try them. Each can stand in for it. */
  hubs?: string[];
}

/** An IPv6 address without the brackets that it has in a URL. */
export const bareHost = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

export const hostInUrl = (host: string): string => (host.includes(':') ? `[${bareHost(host)}]` : host);

/** Whether what is sent to this name or address stays on this computer. */
export const isLoopback = (host: string): boolean =>
  /^(localhost|(::ffff:)?127(\.\d+){3}|::1)$/i.test(bareHost(host));

/** Throws where a sign-in that is sent to `url` would cross a network in the clear. */
export function refusePlain({ protocol, hostname, host }: URL): void {
  if (protocol !== 'https:' && !isLoopback(hostname))
    throw new Error(`Plain http would send the sign-in to ${host} unencrypted. Ask for an https link.`);
}
