// Three bus servers, two hubs and the computers, as real processes.

import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createBusKeys } from '../bus/credentials.ts';
import { startLocalCluster } from '../bus/local-cluster.ts';
import { type Client, createClient, HubRefusal } from '../client/client.ts';
import { enrol } from '../node/identity.ts';
import { changeSettings } from '../node/settings.ts';
import { readStatus } from '../node/status.ts';
import { findNatsServer } from '../programs/nats-server.ts';
import { LEASE_TERM, MINUTE, SECOND } from '../protocol/limits.ts';
import { writeJson } from '../system/json-file.ts';
import { sparePorts } from '../system/ports.ts';
import { readSignIn, updateSignIn } from '../system/sign-in.ts';
import { openNetwork } from './network.ts';
import { within } from './patience.ts';
import { ACCOUNT, type Plan, PROJECT, TARGET } from './plan.ts';
import { BASE, createRemote } from './remote.ts';
import { openSite } from './site.ts';
import { createWitness } from './witness.ts';

const SLOTS = 6;
/** The engine leaves such a file in a flawed job, and its fix removes it. */
const CHECK = 'test ! -e "flaws/$(git branch --show-current)"';

/** Loaded into each node, whose wall clock is then off by what the file `clock` says at each SIGUSR2. */
export const CLOCK = `import { readFileSync } from 'node:fs';
let off = 0;
process.on('SIGUSR2', () => (off = Number(readFileSync('clock', 'utf8'))));
const now = () => Real.now() + off;
const Real = Date;
globalThis.Date = new Proxy(Real, {
  construct: (_, args, target) => Reflect.construct(Real, args.length > 0 ? args : [now()], target),
  get: (_, key) => (key === 'now' ? now : Real[key]),
});`;

interface ClusterOptions extends Omit<Plan, 'faults' | 'others'> {
  atEnd(this: void, ending: () => unknown): void;
  onProgress(this: void, line: string): void;
}

export async function startCluster(options: ClusterOptions) {
  const { computers: names, channels, deploying, deployers, equipped, atEnd, onProgress } = options;
  const [program, keys] = await Promise.all([findNatsServer({ onProgress }), createBusKeys()]);
  const site = await openSite(onProgress);
  atEnd(() => site.remove());
  const witness = createWitness();
  const bus = await startLocalCluster({ program, keys, dir: path.join(site.dir, 'bus') });
  atEnd(() => bus.stop());
  atEnd(() => site.endProcesses());
  atEnd(() => witness.close());
  const remote = await createRemote(site);
  const clock = path.join(site.dir, 'clock.mjs');
  writeFileSync(clock, CLOCK);

  const hubs = await Promise.all(
    (await sparePorts(2)).map(async (port, index) => {
      const hub = site.install(`hub-${index + 1}`, [
        'hub',
        '--no-open',
        `--port=${port}`,
        `--nats=${bus.urls.join()}`,
      ]);
      await writeJson(hub.home.hub.keys, keys);
      await hub.start();
      return { ...hub, url: `http://127.0.0.1:${port}`, owner: readSignIn(hub.home)?.person };
    }),
  );
  const urls = hubs.map(({ url }) => url);
  const [url = ''] = urls;
  const admin = createClient({ url, token: hubs[0]?.owner?.token });
  let turn = 0;
  // One client for both, since it carries the position that keeps a hub from answering out of date.
  const balanced = createClient({
    url: '',
    token: hubs[0]?.owner?.token,
    fetch: (route, init) => fetch(`${urls[turn++ % urls.length]}${route as string}`, init),
  });

  /** As the hub's owner. It tries the hubs in turn until one gives a verdict. */
  const call: Client['call'] = async (name, input) => {
    let failure: unknown;
    const attempt = () =>
      balanced.call(name, input, AbortSignal.timeout(15 * SECOND)).catch((error: unknown) => {
        if (error instanceof HubRefusal && error.status < 500) throw error;
        failure = error;
        return undefined;
      });
    const answer = await within(3 * MINUTE, site.signal, attempt, 100);
    if (!answer) throw new Error(`No hub answered for 3 minutes. ${String(failure)}`);
    return answer;
  };

  for (const channel of channels) {
    await admin.call('createChannel', { name: channel });
    await admin.call('setChannel', { channel, enabled: true, leaseSeconds: LEASE_TERM.least / SECOND });
    await admin.call('addProject', { channel, tag: PROJECT, dirs: [`~/${PROJECT}`], check: CHECK });
  }
  const { link } = await admin.call('invite', { handle: ACCOUNT, machine: true, channels });
  const secret = new URL(String(link)).hash.slice(1);
  const { token } = await createClient({ url }).call('signIn', { secret, device: 'chaos' });

  /** A computer that is ready to start. Two with one `identity` are the same agent. */
  async function setUpComputer(name: string, identity: string) {
    const node = site.install(name, ['node', 'start'], ['--import', clock]);
    const { home, folder } = node;
    const network = await openNetwork(urls, bus.urls);
    atEnd(() => network.close());
    const checkout = path.join(folder, PROJECT);
    const [{ engine, deploy: command }] = await Promise.all([
      witness.attend(name, folder),
      remote.cloneTo(checkout),
    ]);
    const settings = await changeSettings(home, () => ({
      name: identity,
      driverId: identity,
      maxTasks: SLOTS,
      notifications: 'off',
      serves: channels,
      engines: [{ name: 'chaos', command: process.execPath, args: [engine] }],
      defaultProfile: 'chaos',
      pullRequests: 'merge',
      followUps: equipped.includes(identity) ? 'open' : 'write',
      targets: (equipped.includes(identity) ? deploying : []).map((channel) => ({
        channel,
        tag: PROJECT,
        name: TARGET,
        command,
        secrets: [],
        repository: remote.dir,
        branch: BASE,
        checkout,
      })),
      roots: [{ path: checkout, channels, readOnly: false }],
    }));
    await updateSignIn(home, { url: network.url, node: { account: ACCOUNT, token } });
    const inside = (dir: string) => (existsSync(dir) ? readdirSync(dir) : []);
    return {
      ...node,
      identity,
      settings,
      network,
      status: () => readStatus(home),
      /** The folders of sessions and workspaces that it has now. */
      folders: () => [home.node.sessions, path.join(home.node.workspaces, 'tasks')].flatMap(inside),
      setClock(off: number): void {
        writeFileSync(path.join(folder, 'clock'), String(off));
        node.signal('SIGUSR2');
      },
    };
  }

  /** By computer. */
  const agents: Record<string, string> = {};
  const computers = await Promise.all(
    names.map(async (name) => {
      const computer = await setUpComputer(name, name);
      const { agent } = await enrol(createClient({ url, token }), computer.home, computer.settings);
      agents[name] = agent;
      for (const channel of channels) await call('addToRoster', { channel, agent });
      for (const channel of deployers.includes(name) ? deploying : [])
        await call('setRole', { channel, tag: PROJECT, agent, role: 'allowed', deploy: true });
      await computer.start();
      const { sandbox } = (await computer.status()) ?? {};
      if (sandbox?.holds === false)
        throw new Error(`A fault run needs the sandbox. ${sandbox.cause}\n${sandbox.mend}`);
      return computer;
    }),
  );

  return {
    site,
    witness,
    remote,
    keys,
    bus,
    hubs,
    computers,
    agents,
    deployers,
    call,
    /** Another computer with this one's identity. */
    setUpTwin({ identity }: { identity: string }) {
      const name = `twin-${Object.keys(agents).length - names.length + 1}`;
      agents[name] = String(agents[identity]);
      return setUpComputer(name, identity);
    },
    signInLink: async () =>
      String((await admin.call('invite', { handle: String(hubs[0]?.owner?.account) })).link),
  };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type Computer = Cluster['computers'][number];
