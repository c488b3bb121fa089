// A home whose own hub has been restored elsewhere, as on a cluster.

import { X509Certificate } from 'node:crypto';
import { renameSync } from 'node:fs';
import path from 'node:path';
import type { Credentials } from '../hub/certificate.ts';
import { readMembership } from '../hub/cluster/membership.ts';
import type { HubAddress } from '../system/address.ts';
import type { Home } from '../system/home.ts';
import { readJson } from '../system/json-file.ts';
import { isLocked } from '../system/lock.ts';
import { pinOf } from '../system/tls.ts';

/** Whether the link names the key of this home's hub, which is not running. Whoever then shows that key is its heir. */
export async function leadsToHeir(home: Home, { pin }: HubAddress): Promise<boolean> {
  const own = readJson(home.hub.certificate) as Credentials | undefined;
  if (!own || readMembership(home) || pin !== pinOf(new X509Certificate(own.cert))) return false;
  return !(await isLocked(home.hub.lock));
}

/** Two hubs with the same past would both give out its work. Gives where the data is now. */
export function retireHub(home: Home): string {
  const folder = path.dirname(home.hub.keys);
  const retired = `${folder}-until-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}`;
  renameSync(folder, retired);
  return retired;
}
