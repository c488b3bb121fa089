// Joined computers know a hub by its key, so a cluster that is restored from a backup serves with that hub's key.

import { X509Certificate } from 'node:crypto';
import type { NatsConnection } from '@nats-io/transport-node';
import type { BusKeys } from '../../bus/credentials.ts';
import { leaveHeirloom, readHeirloom } from '../../bus/heirloom.ts';
import { connectAsHub } from '../../bus/hub-side.ts';
import type { Home } from '../../system/home.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { type Credentials, namesIn } from '../certificate.ts';
import { certifyHub } from '../own-certificate.ts';

const certificateOf = (home: Home) => readJson(home.hub.certificate) as Credentials | undefined;

/** Certifies it for the names of the cluster that `home` belongs to. */
export async function bequeathKey(
  home: Home,
  connection: NatsConnection,
  { key, cert }: Credentials,
): Promise<void> {
  const names = namesIn(new X509Certificate(certificateOf(home)?.cert ?? cert));
  await leaveHeirloom(connection, await certifyHub(key, names, Date.now()));
}

export async function inheritKey(home: Home, servers: string[], keys: BusKeys): Promise<void> {
  const connection = await connectAsHub(servers, keys);
  const left = (await readHeirloom(connection).finally(() => connection.close())) as Credentials | undefined;
  if (left && left.key !== certificateOf(home)?.key) await writeJson(home.hub.certificate, left);
}
