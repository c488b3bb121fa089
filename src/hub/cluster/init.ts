// Writes a folder for each server and each hub of a cluster. Safe to repeat: settings follow the plan, and keys stay.

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { BusKeys } from '../../bus/credentials.ts';
import { additionsFor, clusterServerConfig, type ServerAddress, TLS_FILES } from '../../bus/server-config.ts';
import { bareHost, hostInUrl } from '../../system/address.ts';
import { homeAt } from '../../system/home.ts';
import { makePrivateFolder, readJson, writeJson } from '../../system/json-file.ts';
import { takeLock } from '../../system/lock.ts';
import { certify, stillServes } from '../certify.ts';
import { certifyHub } from '../own-certificate.ts';
import { type Authority, createAuthority, SERVER_CERTIFICATE } from './authority.ts';
import type { Membership } from './membership.ts';

const SERVER_NAMES = ['bus-1', 'bus-2', 'bus-3'];

export interface ClusterPlan {
  bus: { type: 'own'; servers: ServerAddress[] } | { type: 'existing'; urls: string[]; ca?: string };
  /** As the team reaches each. */
  hubs: string[];
  /** Of a load balancer in front of them. */
  url?: string;
}

export interface WrittenCluster {
  /** For `--nats`. */
  nats: string[];
  servers: string[];
  /** The folder of what an existing cluster includes. */
  additions: string | null;
  hubs: { home: string; url: string }[];
}

const readText = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

async function writeText(file: string, text: string): Promise<void> {
  makePrivateFolder(path.dirname(file));
  await writeFileAtomic(file, text, { mode: 0o600 });
}

/** Throws, before anything is written, if a folder holds a key that is not this authority's. */
function refuseForeignKeys(dir: string, { servers, additions, hubs }: WrittenCluster, own?: Authority): void {
  const keys: [file: string, found: string | undefined, wanted: string | undefined][] = [];
  for (const folder of servers) {
    const file = path.join(folder, TLS_FILES.key_file);
    keys.push([file, readText(file), own?.serverKeys[path.basename(folder)]]);
  }
  if (additions !== null) {
    const file = path.join(additions, 'muster-operator.jwt');
    keys.push([file, readText(file)?.trim(), own?.keys.operator.jwt]);
  }
  for (const { hub } of hubs.map(({ home }) => homeAt(home))) {
    keys.push([
      hub.keys,
      (readJson(hub.keys) as BusKeys | undefined)?.operator?.seed,
      own?.keys.operator.seed,
    ]);
  }
  const [file] = keys.find(([, found, wanted]) => found !== undefined && found !== wanted) ?? [];
  if (file === undefined) return;
  const authority = path.join(dir, 'authority');
  throw new Error(
    own
      ? `${file} holds a key of another cluster than ${authority}. Nothing was changed.`
      : `${file} holds a key, and ${authority} has none. Put that folder back, or make a new cluster in another place. Nothing was changed.`,
  );
}

async function writeServer(folder: string, authority: Authority, own: ServerAddress, all: ServerAddress[]) {
  const [name, now] = [path.basename(folder), Date.now()];
  const inside = (file: string) => path.join(folder, file);
  const { life, renewWithin } = SERVER_CERTIFICATE;
  const [key, names] = [String(authority.serverKeys[name]), [own.host]];
  const cert = readText(inside(TLS_FILES.cert_file));
  if (!existsSync(inside(TLS_FILES.key_file))) await writeText(inside(TLS_FILES.key_file), key);
  if (cert === undefined || !stillServes(cert, names, now + renewWithin)) {
    const order = { use: 'server', title: name, key, names, now, life, issuer: authority.ca } as const;
    await writeText(inside(TLS_FILES.cert_file), await certify(order));
  }
  await writeText(inside(TLS_FILES.ca_file), authority.ca.cert);
  await writeText(inside('server.conf'), clusterServerConfig(authority.keys, name, own, all));
}

async function writeHubs(plan: ClusterPlan, { nats, hubs }: WrittenCluster, authority: Authority) {
  const urls = plan.url === undefined ? plan.hubs : [plan.url, ...plan.hubs];
  const names = [...urls.map((url) => bareHost(new URL(url).hostname)), 'localhost', '127.0.0.1'];
  // One certificate for all, so that a browser warns only once behind a load balancer.
  const certificate = await certifyHub(authority.hubKey, names, Date.now());
  const ca = plan.bus.type === 'own' ? authority.ca.cert : plan.bus.ca;
  for (const { home, url } of hubs) {
    const { hub } = homeAt(home);
    // First, since with keys alone a hub would start a bus of its own.
    await writeJson(hub.cluster, {
      format: 1,
      servers: nats,
      url: plan.url ?? url,
      hubs: plan.url === undefined ? plan.hubs : [plan.url],
    } satisfies Membership);
    const keys = (readJson(hub.keys) as BusKeys | undefined) ?? authority.keys;
    if (!existsSync(hub.keys) || keys.ca !== ca) await writeJson(hub.keys, { ...keys, ca });
    if (!existsSync(hub.certificate)) await writeJson(hub.certificate, certificate);
    if (!existsSync(hub.metricsToken)) await writeText(hub.metricsToken, `${authority.metricsToken}\n`);
  }
}

export async function initCluster(dir: string, plan: ClusterPlan): Promise<WrittenCluster> {
  const { bus } = plan;
  const own = bus.type === 'own' ? bus.servers : [];
  const written: WrittenCluster = {
    nats: bus.type === 'own' ? own.map(({ host, port }) => `tls://${hostInUrl(host)}:${port}`) : bus.urls,
    servers: bus.type === 'own' ? SERVER_NAMES.map((name) => path.join(dir, name)) : [],
    additions: bus.type === 'own' ? null : path.join(dir, 'nats'),
    hubs: plan.hubs.map((url, index) => ({ home: path.join(dir, `hub-${index + 1}`), url })),
  };
  const file = path.join(dir, 'authority', 'secrets.json');
  const lock = await takeLock(path.join(dir, 'authority', 'lock'), 10_000);
  if (!lock) throw new Error(`Another \`muster cluster init\` is writing to ${dir}.`);
  try {
    let authority = readJson(file) as Authority | undefined;
    refuseForeignKeys(dir, written, authority);
    if (!authority) await writeJson(file, (authority = await createAuthority(SERVER_NAMES, Date.now())));
    for (const [index, server] of own.entries())
      await writeServer(String(written.servers[index]), authority, server, own);
    if (written.additions !== null)
      for (const [name, text] of Object.entries(additionsFor(authority.keys)))
        await writeText(path.join(written.additions, name), text);
    await writeHubs(plan, written, authority);
    return written;
  } finally {
    lock.release();
  }
}
