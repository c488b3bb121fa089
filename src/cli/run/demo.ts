import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { FIRST_CHANNEL } from '../../hub/routes/accounts.ts';
import type { Services } from '../../hub/services.ts';
import type { Settings } from '../../node/settings.ts';
import { LEASE_TERM, SECOND } from '../../protocol/limits.ts';
import { homeAt } from '../../system/home.ts';
import { waitFor } from '../commands/wait.ts';
import { clientFor } from '../hub.ts';
import { print, printJson, tell } from '../terminal.ts';
import { type Cable, layCable } from './demo-network.ts';
import { inForeground, type Lifetime } from './lifetime.ts';
import { computerSteps, openNodeIn } from './node.ts';
import { announce, type OwnHub, startOwnHub } from './own-hub.ts';
import { addComputer, addSample, sampleRequest } from './own-node.ts';

const ACCOUNT = 'demo';
const COMPUTERS = ['Laptop', 'Desktop', 'Workstation'];

interface Computer {
  agent: string;
  displayName: string;
  cable: Cable;
}

/** Lets the page pull these computers' cables. */
const controlsFor = (computers: Computer[]): Services['demo'] => ({
  show: () => ({
    suggestion: `${sampleRequest(ACCOUNT)}, slowly`,
    agents: computers.map(({ cable, ...computer }) => ({ ...computer, connected: cable.isPlugged() })),
  }),
  setConnection(agent, connected) {
    const computer = computers.find((each) => each.agent === agent);
    computer?.cable.setPlugged(connected);
    return computer !== undefined;
  },
});

async function addScriptedComputer(
  hub: OwnHub,
  dir: string,
  settings: Partial<Settings> & { name: string },
  lifetime: Lifetime,
): Promise<Computer> {
  const home = homeAt(dir);
  await addComputer(hub, home, ACCOUNT, { ...settings, scripted: true });
  const cable = await layCable();
  lifetime.atEnd(() => cable.close());
  // With no PATH and a home of its own, it finds none of this user's engines or sign-ins.
  const node = await openNodeIn(home, {
    owner: { env: { PATH: '' }, home: dir },
    connect: ({ url }, token) => cable.carry(clientFor(url, token)),
    onLine: () => {},
  });
  lifetime.atEnd(() => node.stop());
  await node.begin();
  await node.apply();
  if (node.status().profiles.length === 0) throw new Error(computerSteps(node).join('\n'));
  return { agent: String(node.status().agent), displayName: settings.name, cable };
}

export const runDemo = (options: {
  port?: number;
  open: boolean;
  exit: boolean;
  json: boolean;
}): Promise<void> =>
  inForeground(async (lifetime) => {
    const dir = await realpath(await mkdtemp(path.join(tmpdir(), 'muster-demo-')));
    lifetime.atEnd(() => rm(dir, { recursive: true, force: true }));
    const computers: Computer[] = [];
    const hub = await startOwnHub(
      homeAt(path.join(dir, 'hub')),
      { port: options.port ?? 0, demo: controlsFor(computers) },
      lifetime,
    );
    const client = clientFor(hub.url, hub.owner.token);
    await client.call('setChannel', { channel: FIRST_CHANNEL, leaseSeconds: LEASE_TERM.least / SECOND });
    const roots = [await addSample(hub, dir, FIRST_CHANNEL)];
    for (const name of COMPUTERS)
      computers.push(
        await addScriptedComputer(hub, path.join(dir, name.toLowerCase()), { name, roots }, lifetime),
      );

    if (!options.exit) await announce(hub, options);
    const text = sampleRequest(ACCOUNT);
    tell(
      'This team is thrown away at the end. Its engine is scripted, and all else is real.',
      '',
      `> ${text}`,
    );
    const { task } = await client.call('post', { channel: FIRST_CHANNEL, text });
    const { value, lines, failure } = await waitFor(client, String(task));
    if (!options.json) print(lines);
    else if (options.exit) printJson(value);
    if (failure) throw new Error(failure);
    if (options.exit) return;
    tell(
      '',
      'On the page, press "Start a slow task and watch", then cut off the agent that takes it.',
      'You can also write to the agents yourself. Ctrl-C ends the demo.',
    );
    await Promise.race([lifetime.interrupted, hub.failed]);
  });
