import { type BusKeys, createBusKeys } from '../../bus/credentials.ts';
import { DAY } from '../../protocol/limits.ts';
import type { Credentials } from '../certificate.ts';
import { certify, newKey } from '../certify.ts';
import { newMetricsToken } from '../operations/metrics-token.ts';

const YEAR = 365 * DAY;

/** Every secret of a cluster. No server or hub needs it: it is for adding a hub, or renewing a certificate. */
export interface Authority {
  format: 1;
  keys: BusKeys;
  ca: Credentials;
  /** What links pin, unless a restore has brought another. */
  hubKey: string;
  metricsToken: string;
  serverKeys: Record<string, string>;
}

export async function createAuthority(servers: string[], now: number): Promise<Authority> {
  const key = newKey();
  const title = 'Muster cluster';
  return {
    format: 1,
    keys: await createBusKeys(),
    ca: { key, cert: await certify({ use: 'authority', title, key, names: [], now, life: 50 * YEAR }) },
    hubKey: newKey(),
    metricsToken: newMetricsToken(),
    serverKeys: Object.fromEntries(servers.map((name) => [name, newKey()])),
  };
}

export const SERVER_CERTIFICATE = { life: 10 * YEAR, renewWithin: 5 * YEAR };
