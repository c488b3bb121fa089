import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { FIRST_CHANNEL } from '../../hub/routes/accounts.ts';
import type { Settings } from '../../node/settings.ts';
import { homeAt } from '../../system/home.ts';
import { waitFor } from '../commands/wait.ts';
import { clientFor } from '../hub.ts';
import { print, printJson, tell } from '../terminal.ts';
import { inForeground, type Lifetime } from './lifetime.ts';
import { computerSteps, openNodeIn } from './node.ts';
import { announce, type OwnHub, startOwnHub } from './own-hub.ts';
import { addComputer, addSample, sampleRequest } from './own-node.ts';

const ACCOUNT = 'demo';
const COMPUTERS = ['Laptop', 'Desktop', 'Workstation'];

async function addScriptedComputer(
  hub: OwnHub,
  dir: string,
  settings: Partial<Settings>,
  lifetime: Lifetime,
) {
  const home = homeAt(dir);
  await addComputer(hub, home, ACCOUNT, { ...settings, scripted: true });
  // With no PATH and a home of its own, it finds none of this user's engines or sign-ins.
  const node = await openNodeIn(home, { owner: { env: { PATH: '' }, home: dir }, onLine: () => {} });
  lifetime.atEnd(() => node.stop());
  await node.begin();
  await node.apply();
  if (node.status().profiles.length === 0) throw new Error(computerSteps(node).join('\n'));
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
    const hub = await startOwnHub(homeAt(path.join(dir, 'hub')), { port: options.port ?? 0 }, lifetime);
    const roots = [await addSample(hub, dir, FIRST_CHANNEL)];
    for (const name of COMPUTERS)
      await addScriptedComputer(hub, path.join(dir, name.toLowerCase()), { name, roots }, lifetime);

    if (!options.exit) await announce(hub, options);
    const text = sampleRequest(ACCOUNT);
    tell(
      'This team is thrown away at the end. Its engine is scripted, and all else is real.',
      '',
      `> ${text}`,
    );
    const client = clientFor(hub.url, hub.owner.token);
    const { task } = await client.call('post', { channel: FIRST_CHANNEL, text });
    const { value, lines, failure } = await waitFor(client, String(task));
    if (!options.json) print(lines);
    else if (options.exit) printJson(value);
    if (failure) throw new Error(failure);
    if (options.exit) return;
    tell('', 'Write to the agents yourself on the page. Ctrl-C ends the demo.');
    await Promise.race([lifetime.interrupted, hub.failed]);
  });
