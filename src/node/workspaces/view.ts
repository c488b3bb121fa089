import path from 'node:path';
import { FOLDER, listTree } from '../../git/objects.ts';
import { type Replay, replay, writeExcerpt } from '../../git/replay.ts';
import type { Git } from '../../git/run.ts';
import type { Branch } from './branch.ts';
import type { Context } from './context.ts';
import type { Folder, RepositoryFolders } from './folders.ts';
import { agentTrailer } from './identity.ts';
import { ancestors } from './paths.ts';

// Unless a session may write the whole repository, the commits in its clone only stand for the real ones.
// Going from one kind to the other and back gives the same ids.

/** The folders that commits are held to, or null if everything may be written. */
export const limitsOf = ({ folders }: RepositoryFolders): Replay['folders'] =>
  folders.length === 1 && folders[0]?.path === '' ? null : folders;

/** The folders that a session sees, or null if it sees the whole repository with its history. */
export const excerptedPaths = ({ folders }: RepositoryFolders): string[] | null =>
  folders[0]?.path === '' ? null : folders.map((folder) => folder.path);

/** Rules that the folders above lay down for a folder. Without them, ignored files would be committed. */
const INHERITED = ['.gitignore', '.gitattributes'];

/** A commit with no history, of what a session with these folders sees of a real one. */
export async function excerpt(
  store: Git,
  commit: string,
  folders: readonly Folder[],
  subject = "The project's folders",
): Promise<string> {
  const above = folders.flatMap((folder) => ancestors(folder.path));
  const rules = above.flatMap((folder) => INHERITED.map((name) => path.join(folder, name)));
  const paths = folders.map((folder) => folder.path);
  const entries = await listTree(store, commit, [...paths, ...rules]);
  const shown = entries.filter((entry) => (entry.mode === FOLDER ? paths : rules).includes(entry.path));
  return writeExcerpt(store, shown, subject);
}

/** The clone's commit for the one that the task started from. */
export const originOf = (branch: Branch): string | null => branch.shown[0] ?? null;

/** Puts commits from anyone on the history that is known, and holds them to the writable folders. */
export function hold(
  { agent }: Context,
  store: Git,
  repository: RepositoryFolders,
  plan: Pick<Replay, 'head' | 'known' | 'onto' | 'merge'> & { footing: readonly string[] },
): Promise<string | null> {
  const folders = limitsOf(repository);
  const footing = new Set(folders ? [] : plan.footing);
  return replay(store, { ...plan, footing, folders, trailer: agentTrailer(agent) });
}

/** The real commit for one of the clone's. */
export function toReal(context: Context, store: Git, branch: Branch, head: string): Promise<string | null> {
  const { repository, shown, footing, start, merge } = branch;
  return hold(context, store, repository, { head, known: shown, footing, onto: start, merge });
}

/** The clone's commit for a real one that builds on the task's start. */
export async function toClone(context: Context, store: Git, branch: Branch, head: string | null) {
  if (!head || !limitsOf(branch.repository)) return head;
  const known = branch.start ? [branch.start] : [];
  return hold(context, store, branch.repository, { head, known, footing: [], onto: originOf(branch) });
}
