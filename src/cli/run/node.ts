import { type Node, type NodeOptions, openNode } from '../../node/node.ts';
import { issuePageLink } from '../../node/page/access.ts';
import { openDoor } from '../../node/page/door.ts';
import type { Home } from '../../system/home.ts';
import { demandAgent } from '../hub.ts';
import { localTime, styled, tell } from '../terminal.ts';
import { inForeground, type Lifetime, sayReady } from './lifetime.ts';
import { nodeClient } from './node-client.ts';

export const showActivity: NodeOptions['onLine'] = (line, task) =>
  tell([styled('dim', `${localTime(new Date().toISOString()).slice(11)} ${task ? `${task} ` : ''}`), line]);

export const openNodeIn = (home: Home, options: Partial<NodeOptions> = {}): Promise<Node> =>
  openNode(home, {
    connect: (signIn, token) => nodeClient(home, signIn, token),
    onLine: showActivity,
    ...options,
  });

/** Serves the node's settings page, and gives the line with its link. */
export async function servePage(home: Home, node: Node, lifetime: Lifetime): Promise<string> {
  const door = await openDoor(home, async () => {
    const { createPage } = await import('../page/page.ts');
    return createPage(home, node);
  });
  lifetime.atEnd(() => door.close());
  return `This computer's settings: ${await issuePageLink(home)}`;
}

/** What keeps this computer from working, as the next step to take. */
export function computerSteps(node: Node): string[] {
  const { sandbox, profiles, engines, warnings } = node.status();
  if (!sandbox.holds)
    return [`This computer takes no work yet. ${sandbox.cause}\n${sandbox.mend}`, ...warnings];
  if (profiles.length > 0) return warnings;
  const why = engines.map(({ name, state, detail }) => `${name}: ${detail ?? state}`);
  return [
    ['No engine can be used yet. Muster notices by itself when one can.', ...why].join('\n'),
    ...warnings,
  ];
}

export const runNode = (home: Home, options: { json: boolean; quiet?: boolean }): Promise<void> =>
  inForeground(async (lifetime) => {
    demandAgent(home);
    const node = await openNodeIn(home, options.quiet ? { onLine() {} } : {});
    lifetime.atEnd(() => node.stop());
    // First, since the page also helps while the hub is out of reach.
    const pageLine = await servePage(home, node, lifetime);
    if (!options.quiet) tell(pageLine);
    await node.begin();
    await node.apply();
    const { agent, name } = node.status();
    const ready =
      agent === null
        ? 'Node is switched off. `muster node set enabled on` starts it.'
        : `Node is ready: ${String(name)}`;
    sayReady(ready, options.json && { agent, name });
    tell(...computerSteps(node));
    await lifetime.interrupted;
  });
