import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { SAMPLE, SAMPLE_CHECK } from '../../demo/sample-files.ts';
import { addSampleRemote } from '../../demo/sample.ts';
import { FIRST_CHANNEL } from '../../hub/routes/accounts.ts';
import type { Services } from '../../hub/services.ts';
import type { Settings } from '../../node/settings.ts';
import { LEASE_TERM, MINUTE, SECOND } from '../../protocol/limits.ts';
import { homeAt } from '../../system/home.ts';
import { waitFor } from '../commands/wait.ts';
import { clientFor } from '../hub.ts';
import { outcomeLines } from '../show/task.ts';
import { print, printJson, tell } from '../terminal.ts';
import { type Cable, layCable } from './demo-network.ts';
import { inForeground, type Lifetime } from './lifetime.ts';
import { computerSteps, openNodeIn } from './node.ts';
import { announce, type OwnHub, startOwnHub } from './own-hub.ts';
import { addComputer, addSample, SAMPLE_TAG } from './own-node.ts';

const TARGET = 'staging';
const NOTIFIED = 'on-call';
const REQUEST = `@app @docs [${SAMPLE_TAG}] fix the failing test, add an example, and deploy to ${TARGET}`;
const PATIENCE = 5 * MINUTE;

interface Computer {
  agent: string;
  displayName: string;
  cable: Cable;
}

/** Lets the page pull these computers' cables. */
const controlsFor = (computers: Computer[]): Services['demo'] => ({
  show: () => ({
    suggestion: `@anyone [${SAMPLE_TAG}] run the tests, slowly`,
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
  account: string,
  settings: Partial<Settings> & { name: string },
  lifetime: Lifetime,
): Promise<Computer> {
  const home = homeAt(dir);
  await addComputer(hub, home, account, { ...settings, scripted: true, notifications: 'off' });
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

/** Two authors, and a third computer that alone merges and deploys. Its deploy copies the code into a folder. */
async function setUpTeam(hub: OwnHub, client: Client, dir: string, lifetime: Lifetime): Promise<Computer[]> {
  const project = { channel: FIRST_CHANNEL, tag: SAMPLE_TAG };
  const { channel } = project;
  await client.call('invite', { handle: NOTIFIED, channels: [channel] });
  await client.call('setChannel', { channel, leaseSeconds: LEASE_TERM.least / SECOND, notify: [NOTIFIED] });
  const root = await addSample(hub, dir, channel);
  await client.call('setProject', { ...project, check: SAMPLE_CHECK });
  const live = path.join(dir, TARGET);
  await mkdir(live);
  const target = {
    ...project,
    name: TARGET,
    command: ['cp', SAMPLE.file, live],
    secrets: [],
    repository: await addSampleRemote(root.path),
    branch: 'main',
    checkout: root.path,
  };

  const add = (account: string, name: string, more: Partial<Settings> = {}) =>
    addScriptedComputer(hub, path.join(dir, account), account, { name, roots: [root], ...more }, lifetime);
  const lead = await add('app', 'Laptop');
  const writer = await add('docs', 'Desktop');
  const deployer = await add('ops', 'Server', { pullRequests: 'merge', targets: [target] });
  await client.call('setRole', { ...project, agent: lead.agent, role: 'preferred' });
  await client.call('setRole', { ...project, agent: deployer.agent, role: 'allowed', deploy: true });
  return [lead, writer, deployer];
}

/** Asks for the task and narrates it. Gives why it was not deployed, if it was not. */
async function tellStory(client: Client, options: { exit: boolean; json: boolean }): Promise<string | null> {
  tell(
    'This team is thrown away at the end. Its engine is scripted, and all else is real.',
    '',
    `> ${REQUEST}`,
  );
  const id = String((await client.call('post', { channel: FIRST_CHANNEL, text: REQUEST })).task);
  const narrated = waitFor(client, id, { toTheEnd: true });
  await (options.exit ? Promise.race([narrated, sleep(PATIENCE, null, { ref: false })]) : narrated);
  const task = await client.call('task', { task: id });
  if (!options.json) print(outcomeLines(task));
  else if (options.exit) printJson(task);
  const deployed = task.cards.some(({ role, state }) => role === 'deploy' && state === 'done');
  return deployed ? null : `The demo's task was not deployed. ${task.reason ?? `It is ${task.state}.`}`;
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
    computers.push(...(await setUpTeam(hub, client, dir, lifetime)));

    if (!options.exit) await announce(hub, options);
    const failure = await Promise.race([tellStory(client, options), hub.failed]);
    if (options.exit && failure) throw new Error(failure);
    if (options.exit) return;
    // A visitor may have stopped the task or cut an agent off, and the team is still theirs to try.
    if (failure) tell(failure);
    tell(
      '',
      'On the page, press "Start a slow task and watch", then cut off the agent that takes it.',
      'You can also write to the agents yourself. Ctrl-C ends the demo.',
    );
    await Promise.race([lifetime.interrupted, hub.failed]);
  });
