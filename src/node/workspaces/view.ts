import { type Replay, replay } from '../../git/replay.ts';
import type { Git } from '../../git/run.ts';
import type { Context } from './context.ts';
import type { RepositoryFolders } from './folders.ts';
import { agentTrailer } from './identity.ts';
import type { Branch } from './branch.ts';

// Unless a session may write the whole repository, the commits in its clone only stand for the real ones.
// Going from one kind to the other and back gives the same ids.

/** The folders that commits are held to, or null if everything may be written. */
export const limitsOf = ({ folders }: RepositoryFolders): Replay['folders'] =>
  folders.length === 1 && folders[0]?.path === '' ? null : folders;

/** The clone's commit for the one that the task started from. */
export const originOf = (branch: Branch): string | null => branch.shown[0] ?? null;

/** Puts commits from anyone on the history that is known, and holds them to the writable folders. */
export function hold(
  { agent }: Context,
  store: Git,
  repository: RepositoryFolders,
  plan: Pick<Replay, 'head' | 'known' | 'onto'> & { footing: readonly string[] },
): Promise<string | null> {
  const folders = limitsOf(repository);
  const footing = new Set(folders ? [] : plan.footing);
  return replay(store, { ...plan, footing, folders, trailer: agentTrailer(agent) });
}

/** The real commit for one of the clone's. */
export function toReal(context: Context, store: Git, branch: Branch, head: string): Promise<string | null> {
  const { repository, shown, footing, start } = branch;
  return hold(context, store, repository, { head, known: shown, footing, onto: start });
}

/** The clone's commit for a real one that builds on the task's start. */
export async function toClone(context: Context, store: Git, branch: Branch, head: string | null) {
  if (!head || !limitsOf(branch.repository)) return head;
  const known = branch.start ? [branch.start] : [];
  return hold(context, store, branch.repository, { head, known, footing: [], onto: originOf(branch) });
}
