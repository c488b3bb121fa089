// Where one workspace's package managers keep things, and so what it can leave for other work.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Placing, seenAt } from '../../system/confined.ts';
import { erase } from '../../system/erase.ts';
import { derivedId } from '../../system/ids.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import type { ProjectName } from '../reach-settings.ts';
import type { Folders } from '../workspaces/folders.ts';
import { within } from '../workspaces/paths.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import { type Caches, copyFolder } from './caches.ts';
import { DOWNLOADS, INSTALLED, managersEnv } from './managers.ts';

/** A project's files, as one piece of work has them. */
export interface Place {
  workspace: Pick<Workspace, 'mounts' | 'cwd' | 'env'>;
  folders: Folders;
  /** A folder that lasts as long as the work. */
  jobDir: string;
  hasSetup: boolean;
  /** A lead's or a share's, as against a look at a pull request or a trial. */
  isTask: boolean;
  /** Nobody's work was put into the workspace on purpose. */
  mayBeBase: boolean;
}

/** Where a path of the session's really is. */
export function outside({ workspace }: Place, inside: string): string | undefined {
  const mount = workspace.mounts.findLast(({ target }) => within(target, inside));
  return mount && path.join(mount.source, path.relative(mount.target, inside));
}

const writes = (folders: readonly { writable: boolean }[]) => folders.some(({ writable }) => writable);

export async function openStores(
  caches: Caches,
  { channel, tag }: ProjectName,
  place: Place,
  { signal, placing }: { signal: AbortSignal; placing: Placing },
) {
  const { repositories, plain, cwd } = place.folders;
  const root = repositories.find(({ folders }) => writes(folders))?.root;
  // A tag that is given other folders is another project.
  const cache = caches.of(
    derivedId(24, channel, tag, cwd, ...repositories.map((each) => `${each.root} ${each.url}`)),
  );
  const clone = root && outside(place, root);
  // Beside the clone, it goes when the workspace does.
  const own = clone ? `${clone}-stores` : path.join(place.jobDir, 'stores');
  const isNew = !existsSync(own);
  makePrivateFolder(path.join(own, 'installed'));

  // A folder that is written in place has earlier sessions' work in it, so no set-up there is untouched.
  const reuses = place.hasSetup && root !== undefined && !writes(plain);
  const isShared = place.isTask && !reuses;
  const downloads = path.join(own, 'downloads');
  if (isNew && reuses) {
    const isCopied = await cache.read(null, (kept) =>
      copyFolder(path.join(kept, 'downloads'), downloads, signal),
    );
    if (!isCopied) await erase(downloads);
  }
  makePrivateFolder(downloads);
  const shared = isShared ? cache.share() : null;

  const has = (name: string) =>
    [cwd, root ?? cwd].some((dir) => existsSync(outside(place, path.join(dir, name)) ?? ''));
  const mounts = [
    { source: shared?.dir ?? downloads, target: DOWNLOADS, writable: true },
    { source: path.join(own, 'installed'), target: INSTALLED, writable: true },
  ];
  return {
    outfit: { mounts, env: (proxy: string) => managersEnv(proxy, seenAt(placing, mounts, DOWNLOADS), has) },
    reuse: isNew && reuses ? { cache, root, cwd, downloads, mayBeBase: place.mayBeBase } : null,
    release: () => shared?.release(),
  };
}
