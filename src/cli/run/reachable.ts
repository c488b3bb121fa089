import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { hostInUrl, isLoopback } from '../../system/address.ts';

/** Networks that only this computer's own containers and virtual machines are on. */
const PRIVATE_TO_HOST = /^(docker|br-|virbr|lx[cd]br|podman|cni|flannel|vmnet|vboxnet|bridge)/;
const LINK_LOCAL = /^(169\.254\.|fe80:)/;

/** The address by which others reach a hub that listens on all of them. One that links already name is kept. */
export function reachableAddress(
  { host, port, earlier }: { host?: string; port: number; earlier?: string },
  interfaces = networkInterfaces(),
): string {
  const all = Object.entries(interfaces)
    .flatMap(([name, entries = []]) => (PRIVATE_TO_HOST.test(name) ? [] : entries))
    .filter(({ internal, address }) => !internal && !LINK_LOCAL.test(address));
  const four = all.filter(({ family }) => family === 'IPv4');
  const addresses = (four.length > 0 || host === '0.0.0.0' ? four : all).map(({ address }) => address);
  const chosen = addresses.length === 1 ? addresses[0] : addresses.find((address) => address === earlier);
  if (chosen !== undefined) return chosen;
  const options = (addresses.length > 0 ? addresses : ['NAME']).map(
    (address) => `  --url https://${hostInUrl(address)}:${port || 'PORT'}`,
  );
  const count = addresses.length > 0 ? 'several network addresses' : 'no network address';
  throw new Error(
    [`This computer has ${count}. Say how the team reaches it, for the links:`, ...options].join('\n'),
  );
}

/** Many systems resolve their own name to loopback, where nobody else would find the hub. */
export async function checkListenHost(host: string, port: number): Promise<void> {
  const found = await lookup(host).catch(() => null);
  if (found && (isLoopback(host) || !isLoopback(found.address))) return;
  const cause = found ? `means ${found.address} here, which no other computer reaches` : 'is not known here';
  throw new Error(`The name ${host} ${cause}. Use: --listen :${port} --url https://${host}:${port}`);
}
