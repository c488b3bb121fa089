import { copyLargeFiles, pushLargeFiles } from '../../git/lfs.ts';
import { pushBranch } from '../../git/remote.ts';
import { gitFailure } from '../../git/run.ts';
import { createStore, isAncestor } from '../../git/store.ts';
import { withoutCredentials } from '../../git/url.ts';
import type { Branch } from './branch.ts';
import { outgoing, storeOf } from './collect.ts';
import type { Context } from './context.ts';
import { shellWord } from './paths.ts';
import { refuseMarkers } from './pushed.ts';
import { holdsSecret } from './secrets.ts';
import { readSource } from './source.ts';
import { type Landing, WorkspaceError } from './workspace.ts';

/** Puts the collected commit on the remote if that is wanted and possible, else on this computer. */
export async function land(
  context: Context,
  branch: Branch,
  commit: string,
  wanted: Landing['place'],
): Promise<Landing> {
  const store = storeOf(context, branch);
  const [{ remote, local, owner }, work] = await Promise.all([
    readSource(context, branch.repository),
    outgoing(store, branch, commit),
  ]);
  const push = { commit, branch: context.branch, replaces: branch.sent };
  const base = branch.baseName;
  const refused = wanted === 'remote' && remote !== null;
  const location = owner ? branch.repository.root : local.url;

  async function keep(why: (name: string) => string | null): Promise<Landing> {
    if (!owner)
      await context.queue(local.url, () => createStore(local.url, commit.length === 64 ? 'sha256' : 'sha1'));
    await copyLargeFiles(work.largeFiles, [store.dir], local.url);
    const put = (name: string, expected: string | null) =>
      pushBranch(store, local, { ...push, branch: name, expected, personal: true }).catch(gitFailure);
    const kept = { commit, base, refused, place: 'local', location } as const;
    if (!(await put(context.branch, branch.local)))
      return { ...kept, branch: context.branch, note: why(context.branch) };

    // Without the slash, in case a branch named `muster` is what stands in the way.
    const name = `${context.branch}-${commit.slice(0, 8)}`.replace(/^muster\//, 'muster-');
    const failure = await put(name, null);
    if (failure) {
      throw new WorkspaceError(
        `The branch could not be put into ${location} (${failure.message}). Its commits are kept: mend that, then retry.`,
      );
    }
    const taken = `${context.branch} is checked out or has other commits in ${location}, so the branch is ${name}.`;
    return { ...kept, branch: name, note: [why(name), taken].filter(Boolean).join(' ') };
  }

  if (wanted === 'local' || !remote) return keep(() => null);
  await refuseMarkers(store, branch, commit);
  const url = withoutCredentials(remote.pushUrl ?? remote.url);
  const byHand = (name: string) =>
    `\`git -C ${shellWord(location)} push ${shellWord(url)} ${shellWord(name)}\``;
  if (await holdsSecret(store, work, context.secrets())) {
    return keep(
      () => "Not pushed: a commit holds one of this computer's keys or tokens. Take it out before you push.",
    );
  }
  if (branch.unpublished) {
    return keep(
      (name) =>
        `Not pushed: it builds on commits that ${url} may not have. To publish it all, run ${byHand(name)}.`,
    );
  }
  const exact = Boolean(branch.at);
  const replaces: string[] = [];
  for (const earlier of branch.sent)
    if (!exact || (await isAncestor(store, earlier, commit))) replaces.push(earlier);
  const failure = await pushLargeFiles(store, remote, work.largeFiles)
    .then(() =>
      pushBranch(store, remote, { ...push, replaces, exact, expected: branch.remote, personal: false }),
    )
    .catch(gitFailure);
  if (failure)
    return keep(
      (name) => `Not pushed to ${url}: ${failure.message}. Once that is mended, run ${byHand(name)}.`,
    );
  return { branch: context.branch, commit, base, refused: false, place: 'remote', location: url, note: null };
}
