import { existsSync } from 'node:fs';
import path from 'node:path';
import { valueOf } from '../../git/config.ts';
import { mirrored, seedMirror, updateMirror } from '../../git/mirror.ts';
import { listRefs } from '../../git/remote.ts';
import { type Git, GitError, gitFailure } from '../../git/run.ts';
import { commitOf, isAncestor, type ObjectFormat, storeAt } from '../../git/store.ts';
import { repositoryId, withoutCredentials } from '../../git/url.ts';
import type { Context } from './context.ts';
import type { RepositoryFolders } from './folders.ts';
import { useMirror } from './mirrors.ts';
import { digest, type Source } from './source.ts';
import { WorkspaceError } from './workspace.ts';

/** What work in a repository starts from. Its commit is in the mirror. */
export interface Base {
  mirror: Git;
  format: ObjectFormat;
  name: string;
  /** Null in an empty repository. */
  commit: string | null;
  /** Whether it may hold commits that the owner has not pushed. */
  unpublished: boolean;
  /** What the remote has at the task's branch. */
  landed: string | null;
  /** Why the remote did not say. */
  failure: GitError | null;
  note: string | null;
}

type Chosen = Pick<Base, 'commit' | 'unpublished' | 'note'>;

/** Brings the node's mirror up to the base as it is now, or as near to that as can be had. */
export async function freshBase(
  context: Context,
  repository: RepositoryFolders,
  source: Source,
): Promise<Base> {
  const { env, signal, branch } = context;
  const { remote, owner } = source;
  const key = digest(source.local.url, remote && repositoryId(remote.url), repository.base);
  const mirror = storeAt(path.join(context.home, 'mirrors', key), env, signal);

  const guess = repository.base ?? owner?.checkout.base ?? 'main';
  const names = ['HEAD', `refs/heads/${guess}`, `refs/heads/${branch}`];
  const answer = remote && (await listRefs({ ...mirror, dir: context.dir }, remote, names).catch(gitFailure));
  const listing = answer instanceof GitError ? null : answer;
  const unanswered = answer instanceof GitError ? answer : null;
  const name = repository.base ?? (listing?.refs.has('HEAD') ? listing.head : null) ?? guess;
  const fresh = listing?.refs.get(name === listing.head ? 'HEAD' : `refs/heads/${name}`);
  const tracked = owner?.checkout.refs.get(`refs/remotes/${owner.checkout.remote?.name}/${name}`);
  const wide = fresh ? fresh.length === 64 : valueOf(source.config, 'extensions.objectformat') === 'sha256';
  const format = wide ? 'sha256' : 'sha1';
  const where = remote && withoutCredentials(remote.url);

  const fromCheckout = (held: string | null, commit: string) =>
    (held ? updateMirror : seedMirror)(mirror, source.local, commit);

  async function fromOwner(held: string | null, failure: GitError | null): Promise<Chosen> {
    const cause = failure
      ? `${where} could not be reached (${failure.message})`
      : `${where} has no branch ${name}`;
    if (failure && !owner && !held) {
      throw new WorkspaceError(`${cause}. Check the URL and this computer's access to it, then retry.`);
    }
    const newer = tracked && owner && (!held || (await isAncestor(owner.git, held, tracked)));
    // What the mirror holds may have come from the owner's own branch, while the remote had none.
    const last = failure && (newer ? tracked : (tracked || !owner) && held);
    if (last) {
      if (last !== held) await fromCheckout(held, last);
      return {
        commit: last,
        unpublished: false,
        note: `${cause}, so work began from the last known ${name}.`,
      };
    }

    const named = owner?.checkout.refs.get(`refs/heads/${name}`);
    const head = named ?? (owner && (await commitOf(owner.git, 'HEAD')));
    const commit = named ?? (repository.base ? null : head);
    const empty = !head && !listing?.refs.has('HEAD');
    if (!commit && !empty) {
      throw new WorkspaceError(
        `${where ?? repository.root} has no branch ${name}. Set the project's base branch.`,
      );
    }
    if (commit && commit !== held) await fromCheckout(held, commit);
    const unpublished = Boolean(remote && commit);
    return {
      commit,
      unpublished,
      note: unpublished ? `${cause}, so work began from this computer's ${name}.` : null,
    };
  }

  async function choose(): Promise<Chosen> {
    const held = existsSync(mirror.dir) ? await mirrored(mirror) : null;
    await useMirror(mirror.dir, format);
    if (!remote || !fresh) return fromOwner(held, unanswered);
    // The owner's copy only saves a download, so it does not matter if it cannot serve.
    const seeded = !held && tracked && !(await fromCheckout(held, tracked).catch(gitFailure));
    const failure =
      (seeded ? tracked : held) !== fresh && (await updateMirror(mirror, remote, fresh).catch(gitFailure));
    return failure
      ? fromOwner(await mirrored(mirror), failure)
      : { commit: fresh, unpublished: false, note: null };
  }

  const landed = listing?.refs.get(`refs/heads/${branch}`) ?? null;
  return { ...(await context.queue(mirror.dir, choose)), mirror, format, name, landed, failure: unanswered };
}
