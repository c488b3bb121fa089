// The commands that run until they are stopped.

import { readMembership } from '../../hub/cluster/membership.ts';
import type { Context } from '../command.ts';
import type { OwnHubOptions } from '../run/own-hub.ts';
import type { Serving as Ports } from '../run/serving.ts';

type Serving = Ports & { open: boolean };

export async function up({ home, json }: Context, options: Serving & { node: boolean }): Promise<void> {
  if (options.node && readMembership(home))
    throw new Error(
      `${home.root} is a hub of a cluster. Run \`muster hub\`, and for an agent \`muster node enrol\` and \`muster node start\` beside it.`,
    );
  const { runUp } = await import('../run/up.ts');
  await runUp(home, { ...options, json });
}

export async function hub({ home, json }: Context, options: Serving & OwnHubOptions): Promise<void> {
  const { runHub } = await import('../run/hub.ts');
  await runHub(home, { ...options, json });
}

export async function node({ home, json }: Context, options: { quiet?: boolean }): Promise<void> {
  const { runNode } = await import('../run/node.ts');
  await runNode(home, { ...options, json });
}

export async function demo({ json }: Context, options: Serving & { exit?: boolean }): Promise<void> {
  const { runDemo } = await import('../run/demo.ts');
  await runDemo({ exit: false, ...options, json });
}
