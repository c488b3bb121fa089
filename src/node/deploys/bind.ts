import { commonDirOf } from '../../git/locate.ts';
import { listRefs } from '../../git/remote.ts';
import { quietEnv, unconfigured } from '../../git/run.ts';
import { repositoryId, withoutCredentials } from '../../git/url.ts';
import type { Target } from '../settings.ts';
import type { RepositoryFolders } from '../workspaces/folders.ts';
import { readSource, type Source } from '../workspaces/source.ts';

type Binding = Pick<Target, 'repository' | 'branch' | 'checkout'>;

/** Where a project's code comes from on this computer now. `wanted` is another branch than its base. */
export async function bindTarget(
  home: string,
  folders: RepositoryFolders,
  wanted?: string,
): Promise<Binding> {
  const env = quietEnv(process.env);
  const { remote, local, owner } = await readSource({ home, env }, folders);
  const repository = remote ? withoutCredentials(remote.url) : folders.root;
  const named = wanted ?? folders.base;
  const guess = named ?? owner?.checkout.base ?? 'main';
  const { refs, head } = await listRefs(unconfigured({ dir: '/', env }), remote ?? local, [
    'HEAD',
    `refs/heads/${guess}`,
  ]).catch((cause: Error) => {
    throw new Error(`${repository} could not be reached (${cause.message}). Mend that, then try again.`, {
      cause,
    });
  });
  const usual = !named && remote && refs.has('HEAD') ? head : null;
  if (!usual && !refs.has(`refs/heads/${guess}`))
    throw new Error(`${repository} has no branch ${guess}. Name the branch to deploy with --branch.`);
  return { repository, branch: usual ?? guess, ...(owner && { checkout: folders.root }) };
}

/** The bound repository, wherever the owner's checkout points by now. Without a `remote` it is that checkout. */
export async function boundSource(
  context: Parameters<typeof readSource>[0],
  { repository, checkout }: Binding,
): Promise<Source> {
  const cloned = !checkout || (checkout !== repository && !commonDirOf(checkout));
  const source = await readSource(context, { root: checkout ?? '', url: repository, cloned });
  if (checkout === repository) return { ...source, remote: null };
  if (source.remote && repositoryId(source.remote.url) === repositoryId(repository)) return source;
  return readSource(context, { root: '', url: repository, cloned: true });
}
