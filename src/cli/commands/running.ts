// The commands that run until they are stopped.
import type { Context } from '../command.ts';
import type { Serving as Ports } from '../run/serving.ts';

type Serving = Ports & { open: boolean };

export async function up({ home, json }: Context, options: Serving & { node: boolean }): Promise<void> {
  const { runUp } = await import('../run/up.ts');
  await runUp(home, { ...options, json });
}

export async function hub({ home, json }: Context, options: Serving & { nats?: string[] }): Promise<void> {
  const { runHub } = await import('../run/hub.ts');
  await runHub(home, { ...options, json });
}

export async function node({ home, json }: Context): Promise<void> {
  const { runNode } = await import('../run/node.ts');
  await runNode(home, { json });
}

export async function demo({ json }: Context, options: Serving & { exit?: boolean }): Promise<void> {
  const { runDemo } = await import('../run/demo.ts');
  await runDemo({ exit: false, ...options, json });
}
