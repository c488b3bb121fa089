import { createHash } from 'node:crypto';
import path from 'node:path';
import { type Checkout, readCheckout } from '../../git/checkout.ts';
import { readConfig, valueOf } from '../../git/config.ts';
import { commonDirOf } from '../../git/locate.ts';
import type { Remote } from '../../git/remote.ts';
import type { Config, Git } from '../../git/run.ts';
import { absoluteUrl, repositoryId, repositoryName } from '../../git/url.ts';
import type { Context } from './context.ts';
import type { RepositoryFolders } from './folders.ts';
import { WorkspaceError } from './workspace.ts';

/** Where a repository's commits come from and go to. It is read afresh each time, and never stored. */
export interface Source {
  /** The owner's configuration as it holds there. */
  config: Config;
  remote: Remote | null;
  /** The owner's repository or, for one that the node cloned, the store of its kept branches. */
  local: Remote;
  /** How to read the owner's repository. Null for one that the node cloned. */
  owner: { git: Git; checkout: Checkout } | null;
}

export const digest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

export async function readSource(
  context: Pick<Context, 'home' | 'env' | 'signal'>,
  repository: Pick<RepositoryFolders, 'root' | 'url' | 'cloned'>,
): Promise<Source> {
  const { env, signal } = context;
  const { root, url } = repository;
  if (repository.cloned && url) {
    const config = await readConfig({ dir: '/', env, signal });
    const kept = path.join(context.home, 'kept', `${repositoryName(url)}-${digest(repositoryId(url))}.git`);
    return { config, remote: { url, config, env }, local: { url: kept, config: [], env }, owner: null };
  }

  const gitDir = commonDirOf(root);
  if (!gitDir) throw new WorkspaceError(`${root} is no longer a checkout. Put it back there, then retry.`);
  const git = { dir: root, env, signal };
  const checkout = await readCheckout(git, url);
  const { config, remote } = checkout;
  const pushUrl = valueOf(config, `remote.${remote?.name}.pushurl`);
  return {
    config,
    remote: remote && { url: remote.url, pushUrl: pushUrl && absoluteUrl(pushUrl, root), config, env },
    local: { url: gitDir, config: [], env },
    owner: { git, checkout },
  };
}
