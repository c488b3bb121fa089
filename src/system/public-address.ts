import os from 'node:os';
import ipaddr from 'ipaddr.js';

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

/** This computer's addresses, each with the length of its network's prefix: `192.168.1.7/24`. */
export const ownNetworks = (): string[] =>
  Object.values(os.networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .map(({ address, family, cidr }) => cidr ?? `${address}/${family === 'IPv4' ? 32 : 128}`);

/** Where packets for `address` end up: some IPv6 addresses only carry an IPv4 one. */
function destination(address: string): ipaddr.IPv4 | ipaddr.IPv6 {
  const parsed = ipaddr.process(address);
  const translated = parsed.kind() === 'ipv6' && parsed.match(NAT64);
  return translated ? ipaddr.fromByteArray(parsed.toByteArray().slice(12)) : parsed;
}

/** Why a session may not reach this IP address, or nothing when it is a public one. */
export function whyNotPublic(address: string, networks: readonly string[]): string | undefined {
  if (!ipaddr.isValid(address)) return `${address} is not an IP address`;
  const ip = destination(address);
  if (ip.range() !== 'unicast') return `${address} is not a public address (${ip.range()})`;
  if (ip.kind() === 'ipv6' && !ip.match(GLOBAL_IPV6)) return `${address} is not a public address (reserved)`;
  // With IPv6, the printer and the file server next door have public addresses too.
  const isLocal = networks
    .map((network) => ipaddr.parseCIDR(network))
    .some(([own, bits]) => own.kind() === ip.kind() && ip.match(own, bits));
  return isLocal ? `${address} belongs to this computer or its local network` : undefined;
}
