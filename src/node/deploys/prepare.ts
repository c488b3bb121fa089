import { existsSync, realpathSync, rmSync } from 'node:fs';
import { fetchCommit, listRefs } from '../../git/remote.ts';
import { GitError, gitFailure, quietEnv, run, unconfigured } from '../../git/run.ts';
import { commitOf, isAncestor, shallowOf } from '../../git/store.ts';
import { erase } from '../../system/erase.ts';
import { makePrivateFolder, readJson, writeJson } from '../../system/json-file.ts';
import type { Target } from '../settings.ts';
import { WorkspaceError } from '../workspaces/workspace.ts';
import { boundSource } from './bind.ts';
import { createCheckout, fillCheckout } from './checkout.ts';
import { deployAt } from './folder.ts';

interface DeployRequest {
  /** This deploy's own folder. It may exist. */
  dir: string;
  target: Target;
  /** Null for the branch's head now. */
  commit: string | null;
  /** The commit that was last deployed to this target. */
  after: string | null;
  signal?: AbortSignal;
  /** Where git finds the owner's configuration and credentials. */
  ownerEnv?: NodeJS.ProcessEnv;
}

type Preparation =
  | { type: 'ready'; commit: string }
  /** It is strictly older than `after`. */
  | { type: 'superseded'; commit: string }
  | { type: 'refused'; reason: string };

const COMMIT_ID = /^([\da-f]{40}|[\da-f]{64})$/;
const SEED = 'refs/seed';

async function checkOut(dir: string, request: DeployRequest): Promise<Preparation> {
  const { target, after, signal, ownerEnv = process.env } = request;
  const { repository, branch } = target;
  const env = quietEnv(ownerEnv);
  const source = await boundSource({ home: dir, env, signal }, target);
  const from = source.remote ?? source.local;
  const { refs } = await listRefs(unconfigured({ dir: '/', env, signal }), from, [`refs/heads/${branch}`]);
  const head = refs.get(`refs/heads/${branch}`);
  if (!head)
    return { type: 'refused', reason: `${repository} has no branch ${branch}. Add the target again.` };

  const git = await createCheckout({ dir: deployAt(dir).checkout, env, signal }, head);
  // The owner's copy only saves a download, so it does not matter if it cannot serve.
  const own = source.owner?.checkout;
  const tracked = own?.refs.get(`refs/remotes/${own.remote?.name}/${branch}`);
  if (tracked && !(await shallowOf(source.local.url)))
    await fetchCommit(git, source.local, tracked, SEED).catch(gitFailure);
  await fetchCommit(git, from, head, `refs/remotes/origin/${branch}`);
  await run(git, ['update-ref', '-d', SEED]);

  const commit = request.commit ?? head;
  if (!COMMIT_ID.test(commit) || !(await isAncestor(git, commit, head))) {
    return {
      type: 'refused',
      reason: `The commit ${commit.slice(0, 8)} is not on ${branch} of ${repository}. Merge it there first.`,
    };
  }
  if (after && after !== commit && COMMIT_ID.test(after)) {
    // The branch may have been set back since.
    if (!(await commitOf(git, after))) await fetchCommit(git, from, after).catch(gitFailure);
    if (await isAncestor(git, commit, after)) return { type: 'superseded', commit };
  }
  await fillCheckout(git, source, commit);
  await writeJson(deployAt(dir).prepared, commit);
  return { type: 'ready', commit };
}

/** Makes a clean checkout of a commit that the node itself finds on the target's branch. Safe to repeat. */
export async function prepareDeploy(request: DeployRequest): Promise<Preparation> {
  makePrivateFolder(request.dir);
  const dir = realpathSync(request.dir);
  const deploy = deployAt(dir);
  rmSync(deploy.ticket, { force: true });
  if (existsSync(deploy.started)) return { type: 'ready', commit: readJson(deploy.prepared) as string };
  rmSync(deploy.prepared, { force: true });
  await erase(deploy.checkout);
  try {
    return await checkOut(dir, request);
  } catch (error) {
    if (error instanceof WorkspaceError) return { type: 'refused', reason: error.message };
    if (!(error instanceof GitError)) throw error;
    const reason = `Could not check out ${request.target.repository}: ${error.message}. Mend that, then retry.`;
    return { type: 'refused', reason };
  }
}
