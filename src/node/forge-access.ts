import path from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Connect } from '../forges/connect.ts';
import { type Forge, ForgeError } from '../forges/forge.ts';
import { GitError, quietEnv } from '../git/run.ts';
import { withoutCredentials } from '../git/url.ts';
import type { Folders, RepositoryFolders } from './workspaces/folders.ts';
import { identityEnv } from './workspaces/identity.ts';
import { createQueue } from './workspaces/queue.ts';
import { digest, readSource } from './workspaces/source.ts';
import { WorkspaceError } from './workspaces/workspace.ts';

interface ForgesOptions {
  /** A folder for this alone. */
  dir: string;
  /** The token that the owner has stored for a host, which is named with its port. */
  token(host: string): Promise<string | null>;
  ownerEnv?: NodeJS.ProcessEnv;
}

interface Forges {
  /** The forge of the project's writable repository, or of its only one. Null if that has no remote. */
  forgeFor(folders: Folders): Promise<Forge | null>;
  /** The tokens in use, for masking. */
  secrets(): string[];
}

/** How long a checkout's remote, and then that remote's forge, are taken to be the same. */
const REMOTE_KEPT_MS = 10_000;
const FORGE_KEPT_MS = 60 * 60_000;

/** Shares one run among those who ask for a key. A failure is not kept. */
function keeping<T>(ttl: number) {
  const kept = new LRUCache<string, Promise<T>>({ max: 200, ttl });
  return (key: string, make: () => Promise<T>): Promise<T> => {
    const known = kept.get(key);
    if (known) return known;
    const made = make();
    kept.set(key, made);
    made.catch(() => kept.delete(key));
    return made;
  };
}

export function createForges({ dir, token, ownerEnv = process.env }: ForgesOptions): Forges {
  const env = quietEnv(ownerEnv);
  const secrets = new Set<string>();
  const byCheckout = keeping<Forge | null>(REMOTE_KEPT_MS);
  const byRemote = keeping<Forge>(FORGE_KEPT_MS);
  let connecting: Promise<Connect> | undefined;

  async function forgeOf(repository: RepositoryFolders): Promise<Forge | null> {
    const { remote, config } = await readSource({ env, home: dir }, repository).catch((cause: unknown) => {
      if (cause instanceof WorkspaceError) throw new ForgeError(cause.message, null, { cause });
      if (!(cause instanceof GitError)) throw cause;
      throw new ForgeError(`git cannot read ${repository.root}: ${cause.message}.`, null, { cause });
    });
    if (!remote) return null;
    const settings = config.filter(([key]) => !key.startsWith('branch.'));
    return byRemote(digest(remote.url, settings), async () => {
      const connect = await (connecting ??= import('../forges/connect.ts').then(({ createConnect }) =>
        createConnect({ token, ownerEnv, secrets, queue: createQueue() }),
      ));
      const own = path.resolve(dir, digest(withoutCredentials(remote.url)));
      return connect(remote, own, identityEnv(config, env, 'Muster'));
    });
  }

  return {
    async forgeFor({ repositories }) {
      const written = repositories.find(({ folders }) => folders.some(({ writable }) => writable));
      const repository = written ?? (repositories.length === 1 ? repositories[0] : undefined);
      if (!repository) return null;
      return byCheckout(digest(repository.root, repository.url), () => forgeOf(repository));
    },
    secrets: () => [...secrets],
  };
}
