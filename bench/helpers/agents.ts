// Protocol clients: agents that speak to the hub as nodes do, each on its own connection, and run nothing.

import { createNodeKey } from '../../src/bus/credentials.ts';
import { dial } from '../../src/bus/node-side.ts';
import { createClient } from '../../src/client/client.ts';
import type { NodeAct } from '../../src/protocol/events.ts';
import { HEARTBEAT_INTERVAL } from '../../src/protocol/limits.ts';
import type { Report } from '../../src/protocol/report.ts';
import { type Grant, NODE_PROTOCOL, type Wanted } from '../../src/protocol/wanted.ts';
import { randomId } from '../../src/system/ids.ts';
import { until } from '../../test/support/processes.ts';
import { type Enrolled, FALL_SILENT, HOLD } from '../clients.ts';
import { inLanes, now } from '../figures.ts';
import { onOrders } from './orders.ts';

const NO_CHANGE = { changedFiles: [], diff: null, branch: null, pull: null, bundle: null };
const ABILITIES = {
  folders: {},
  profiles: ['bench'],
  tools: [],
  slots: 100,
  merges: false,
  targets: [],
  unable: null,
};

const isNewTo = (seen: Set<string>, part: string) => !seen.has(part) && seen.add(part);

function complain({ message }: Error): undefined {
  console.error(`A protocol client's call failed: ${message}`);
}

/** Tries again, as a node does. */
const persist = <Answer>(call: () => Promise<Answer>) => until('an answer', () => call().catch(complain));

/** It says hello once and claims each task once, so whatever expires stays expired and can be counted. */
async function startAgent({ url, token, agent, displayName, serves }: Enrolled): Promise<void> {
  const { publicKey, seed } = createNodeKey();
  const access = await persist(() =>
    createClient({ url, token }).call('connect', {
      agent,
      publicKey,
      protocol: NODE_PROTOCOL,
    }),
  );
  const line = await persist(() =>
    dial({ ...access, hub: { url, token }, seed, boot: randomId(12), onWanted: take }),
  );
  const [claimed, begun] = [new Set<string>(), new Set<string>()];
  let [position, leases] = [0, [] as { part: string; epoch: number }[]];

  async function act(part: string, deed: NodeAct): Promise<void> {
    take((await persist(() => line.call('act', { position, part, act: deed }))).wanted);
  }

  async function work({ part, epoch, title }: Grant): Promise<void> {
    const result = JSON.stringify({ startedAt: now(), cpu: 0 });
    const report = (first: number, one: Report) =>
      act(part, { type: 'report', epoch, first, reports: [one] });
    await report(1, { type: 'started', profile: 'bench' });
    if (title.endsWith(FALL_SILENT)) clearInterval(beating);
    else if (!title.endsWith(HOLD)) await report(2, { type: 'finished', result, ...NO_CHANGE });
  }

  function take(wanted: Wanted | undefined): void {
    if (!wanted || wanted.position < position) return;
    position = wanted.position;
    leases = wanted.leases.map(({ part, epoch }) => ({ part, epoch }));
    for (const grant of wanted.leases) if (isNewTo(begun, grant.part)) void work(grant);
    for (const { part, epoch, inReserve } of wanted.offers)
      if (!inReserve && isNewTo(claimed, part)) void act(part, { type: 'claim', epoch });
  }

  const beat = () =>
    line.call('heartbeat', { position, leases }).then(({ wanted }) => take(wanted), complain);
  const beating = setInterval(() => void beat(), HEARTBEAT_INTERVAL);
  const advert = { ...ABILITIES, displayName, serves };
  take((await persist(() => line.call('hello', { position, revision: 1, advert }))).wanted);
}

onOrders((agents: Enrolled[]) => inLanes(agents, 2, startAgent));
