import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { checkCluster } from '../../bus/cluster-check.ts';
import type { BusKeys } from '../../bus/credentials.ts';
import { REPLICAS } from '../../bus/hub-side.ts';
import type { ServerAddress } from '../../bus/server-config.ts';
import { safely } from '../../bus/servers.ts';
import { type ClusterPlan, initCluster, type WrittenCluster } from '../../hub/cluster/init.ts';
import { readMembership } from '../../hub/cluster/membership.ts';
import { hostInUrl, isLoopback } from '../../system/address.ts';
import { readJson } from '../../system/json-file.ts';
import { hubUrl } from '../addresses.ts';
import type { Answer, Context } from '../command.ts';
import { table } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

interface InitOptions {
  servers?: ServerAddress[];
  nats?: string[];
  ca?: string;
  hubs?: string[];
  url?: string;
}

function readCa(file: string): string {
  try {
    const pem = readFileSync(file, 'utf8');
    return pem
      .split(/(?<=-----END CERTIFICATE-----)(?=[^]*-----BEGIN CERTIFICATE)/)
      .map((each) => new X509Certificate(each).toString())
      .join('');
  } catch (cause) {
    throw new Error(`${file} cannot be read as a PEM certificate: ${(cause as Error).message}`, { cause });
  }
}

function busOf({ servers, nats, ca }: InitOptions): ClusterPlan['bus'] {
  if (nats?.length && !servers) {
    safely(nats);
    return { type: 'existing', urls: nats, ca: ca === undefined ? undefined : readCa(ca) };
  }
  if (!servers || nats)
    wrongUsage('Give either --servers, for three new NATS servers, or --nats, for a cluster that exists.');
  if (ca !== undefined) wrongUsage('--ca goes with --nats. New servers get a CA of their own.');
  if (servers.length !== REPLICAS)
    wrongUsage(`--servers takes ${REPLICAS} servers, and got ${servers.length}.`);
  if (new Set(servers.map(({ host }) => isLoopback(host))).size > 1)
    wrongUsage('The other servers could not reach one on loopback. Give its name on the network.');
  return { type: 'own', servers };
}

function planOf(options: InitOptions): ClusterPlan {
  const bus = busOf(options);
  const hubs = (options.hubs ?? []).map(hubUrl);
  if (hubs.length === 0)
    wrongUsage('Say where the team reaches each hub, such as --hubs h1.example,h2.example.');
  const addresses = [
    ...(bus.type === 'own' ? bus.servers : []).flatMap(({ host, port, peerPort }) =>
      [port, peerPort].map((each) => `${hostInUrl(host)}:${each}`),
    ),
    ...hubs.map((url) => new URL(url).host),
  ];
  const twice = addresses.find((address, index) => addresses.indexOf(address) !== index);
  if (twice) wrongUsage(`${twice} would be used twice. Give each its own host or port.`);
  return { bus, hubs, url: options.url };
}

function nextSteps({ nats, servers, additions, hubs }: WrittenCluster): Answer['lines'] {
  const hubRows = hubs.map(({ home, url }) => {
    const { hostname, port } = new URL(url);
    const listen = `${isLoopback(hostname) ? hostname : ''}:${port || 443}`;
    return [home, hostname, `muster hub --home . --listen ${listen}`];
  });
  const serverRows = servers.map((folder, index) => [
    folder,
    new URL(String(nats[index])).hostname,
    'nats-server --config server.conf',
  ]);
  return [
    ...(additions === null
      ? []
      : [
          `Have each NATS server include ${path.join(additions, 'muster.conf')}, and set sync_interval: always.`,
          'That allows no other users. For a cluster that has some, see docs/cluster.md.',
        ]),
    'Copy each folder to its computer, and run its command inside it:',
    ...table([...serverRows, ...hubRows], '  '),
    "`muster cluster check` in a hub's home tests the servers. To bring data along, run `muster restore` there before any hub starts.",
  ];
}

export async function init(_: Context, dir: string, options: InitOptions): Promise<Answer> {
  const written = await initCluster(dir, planOf(options));
  const keep = `Keep ${path.join(dir, 'authority')} safe: it holds every key, and is needed to add a hub.`;
  return { value: written, lines: [...nextSteps(written), keep] };
}

export async function check({ home }: Context, { systemCreds }: { systemCreds?: string }): Promise<Answer> {
  const [membership, keys] = [readMembership(home), readJson(home.hub.keys) as BusKeys | undefined];
  if (!membership || !keys)
    throw new Error(
      `${home.root} is no hub of a cluster. Give --home a hub's folder from \`muster cluster init\`.`,
    );
  const creds = systemCreds === undefined ? undefined : readFileSync(systemCreds);
  const report = await checkCluster(membership.servers, keys, creds);
  const { servers, faults, unseen } = report;
  return {
    value: report,
    lines: [
      ...table(servers.map(({ name, version, syncs }) => [name, version, syncs ? 'syncs each write' : ''])),
      ...faults,
      ...unseen,
      ...(faults.length === 0 ? [`The cluster can keep ${REPLICAS} replicas.`] : []),
    ],
    failure: faults.length > 0 ? 'This cluster is not fit for Muster.' : undefined,
  };
}
