import type { RequestListener } from 'node:http';
import type { Cell } from '../sandbox/sandbox.ts';
import type { Mount } from '../system/confined.ts';
import type { Work } from './work.ts';

const REFUSALS_LOGGED = 20;

export interface Furnishing {
  serve?: RequestListener;
  mounts?: readonly Mount[];
}

/** The sandbox of one piece of work: its workspace, and all that the owner allows it. */
export function openCell(
  { shop, workspace, state }: Work,
  { serve, mounts = [] }: Furnishing = {},
): Promise<Cell> {
  const refused = new Set<string>();
  return shop.sandbox.open({
    mounts: [...shop.toolchains(), ...(workspace?.mounts ?? []), ...mounts],
    cwd: workspace?.cwd,
    env: workspace?.env,
    serve,
    onRefused(target, reason) {
      if (refused.size >= REFUSALS_LOGGED || refused.has(target)) return;
      refused.add(target);
      shop.log(state.task, `The session was kept from ${target}: ${reason}`);
    },
  });
}
