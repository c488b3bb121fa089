import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { FIRST_MACHINE } from '../../hub/first-run.ts';
import { FIRST_CHANNEL } from '../../hub/routes/accounts.ts';
import type { Node } from '../../node/node.ts';
import { changeSettings } from '../../node/settings.ts';
import { deviceOf } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Home } from '../../system/home.ts';
import { builtFile } from '../../system/installation.ts';
import { hashOf } from '../../system/secret.ts';
import { readSignIn } from '../../system/sign-in.ts';
import { tell } from '../terminal.ts';
import { runHub } from './hub.ts';
import { inForeground } from './lifetime.ts';
import { computerSteps, openNodeIn, servePage } from './node.ts';
import { announce, type OwnHub, startOwnHub } from './own-hub.ts';
import { addComputer, addSample, sampleRequest } from './own-node.ts';
import type { Serving } from './serving.ts';

/** An engine that takes longer to answer does not hold up the link. */
const DETECTION_PATIENCE = 500;

async function nextSteps(hub: OwnHub, node: Node, account: string): Promise<string[]> {
  const steps = computerSteps(node);
  const { sandbox, profiles } = node.status();
  if (sandbox.holds && profiles.length === 0)
    steps.push('Meanwhile, the page offers a scripted agent that needs no key.');
  const [project] = hub.services.views.snapshots.channel(FIRST_CHANNEL)?.context.projects ?? [];
  if (project)
    return steps.length > 0
      ? steps
      : [`Try this in #${FIRST_CHANNEL}: @${account} [${project.tag}] fix the failing test`];
  steps.push('To give it a project, run this in a checkout: muster project add --here');
  if (await which('muster', { nothrow: true })) return steps;
  return [
    ...steps,
    `To put muster on your PATH: npm install --global --ignore-scripts --prefix ~/.local ${path.dirname(builtFile(''))}`,
  ];
}

export function runUp(
  home: Home,
  options: Serving & { node: boolean; open: boolean; json: boolean },
): Promise<void> {
  if (!options.node) return runHub(home, options);
  return inForeground(async (lifetime) => {
    const account = () => readSignIn(home)?.node?.account ?? FIRST_MACHINE;

    async function useScriptedAgent(channel: string): Promise<string> {
      const { sandbox } = node.status();
      if (!sandbox.holds) throw new Refusal('conflict', `${sandbox.cause} ${sandbox.mend}`);
      const root = await addSample(hub, home.samples, channel);
      await changeSettings(home, ({ roots }) => ({
        scripted: true,
        roots: [...roots.filter((each) => each.path !== root.path || !each.channels.includes(channel)), root],
      }));
      await node.apply();
      return sampleRequest(account());
    }

    // Both start at once, and the node stops first, while there is a hub to hand its work to.
    const starting = startOwnHub(home, { ...options, useScriptedAgent }, lifetime);
    const opening = openNodeIn(home);
    const [, opened] = await Promise.allSettled([starting, opening]);
    if (opened.status === 'fulfilled') lifetime.atEnd(() => opened.value.stop());
    const hub = await starting;
    const node = await opening;

    // A node that was revoked stays so.
    const signedIn = readSignIn(home)?.node;
    if (!signedIn || !hub.services.views.device(deviceOf(hashOf(signedIn.token))))
      await addComputer(hub, home, FIRST_MACHINE);
    await node.begin();
    const applied = node.apply();
    const [pageLine] = await Promise.all([
      servePage(home, node, lifetime),
      Promise.race([applied, sleep(DETECTION_PATIENCE)]),
    ]);
    await announce(hub, options);
    tell(pageLine);
    await applied;
    tell(...(await nextSteps(hub, node, account())));
    await Promise.race([lifetime.interrupted, hub.failed]);
  });
}
