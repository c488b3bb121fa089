import { existsSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import { configFile, readConfig, subsections, valueOf } from '../../git/config.ts';
import { commonDirOf } from '../../git/locate.ts';
import { mirrored, updateMirror } from '../../git/mirror.ts';
import type { Remote } from '../../git/remote.ts';
import { type Config, GitError, gitFailure } from '../../git/run.ts';
import { storeAt } from '../../git/store.ts';
import { parseRemote } from '../../git/url.ts';
import type { Mount } from '../../system/confined.ts';
import { type Clone, type ClonePlan, createClone } from './clone.ts';
import type { Context } from './context.ts';
import { useMirror } from './mirrors.ts';
import { makeFolder } from './mounts.ts';
import { digest, type Source } from './source.ts';

/**
 * The URL that a repository declares for a submodule, if it is on the repository's own server.
 * Anyone who can commit can declare one, and the node would fetch it with the owner's rights.
 */
function besideRemote(declared: string, remote: Remote | null): string | null {
  if (!remote) return null;
  const parent = remote.url.replace(/\/+$/, '');
  const own = parseRemote(parent);
  const relative = /^\.\.?\//.test(declared);
  const url = relative ? parent.slice(0, -own.path.length) + path.posix.join(own.path, declared) : declared;
  const other = parseRemote(url);
  const beside = own.host !== '' || path.dirname(path.resolve(other.path)) === path.dirname(own.path);
  return other.host === own.host && beside ? url : null;
}

/** `root` is where the owner's checkout would have the submodule. */
export function submoduleSource(parent: Source, name: string, root: string, declared: Config): Source {
  const { config, local, remote } = parent;
  const key = `submodule.${name}.url`;
  const url = valueOf(config, key) ?? besideRemote(valueOf(declared, key) ?? '', remote);
  const stored = path.join(local.url, 'modules', name.split('/').includes('..') ? '' : name);
  return {
    config: config.filter(([setting]) => !setting.startsWith('submodule.') && setting !== 'lfs.url'),
    remote: url ? { url, config: config.filter(([setting]) => setting !== 'lfs.url'), env: local.env } : null,
    local: { ...local, url: commonDirOf(root) ?? stored },
    owner: null,
  };
}

/** Gives each submodule of a clone, at any depth, a read-only clone at the commit that is recorded for it. */
export async function addSubmodules(context: Context, parent: ClonePlan, clone: Clone, base: string | null) {
  const mounts: Mount[] = [];
  const notes: string[] = [];
  if (!base || clone.submodules.length === 0) return { mounts, notes };
  const listed = await readConfig(parent.store, `--blob=${base}:.gitmodules`, '--no-includes').catch(
    gitFailure,
  );
  const declared = listed instanceof GitError ? [] : listed;

  for (const { id: commit, path: folder } of clone.submodules) {
    const name = subsections(declared, 'submodule', 'path').find(([, value]) => value === folder)?.[0];
    if (name === undefined) continue;
    const root = path.join(parent.root, folder);
    const source = submoduleSource(parent.source, name, root, declared);
    const store = storeAt(
      path.join(context.home, 'mirrors', digest(parent.mirror, name)),
      context.env,
      context.signal,
    );
    const fetched = await context.queue(store.dir, async () => {
      await useMirror(store.dir, parent.format);
      if ((await mirrored(store)) === commit) return true;
      for (const from of [existsSync(source.local.url) && source.local, source.remote]) {
        if (from && !(await updateMirror(store, from, commit).catch(gitFailure))) return true;
      }
      return false;
    });
    if (!fetched) {
      notes.push(
        `The submodule ${root} is empty. Run \`git submodule update --init --recursive\` in the checkout.`,
      );
      continue;
    }

    const at = { commit, realCommit: commit, borrowed: commit, branch: null, otherBranches: {} };
    // It lies where it is shown, for the systems that cannot mount.
    const dir = makeFolder(parent.dir, folder);
    const plan = { ...at, root, dir, source, store, mirror: store.dir, format: parent.format };
    const inner = await createClone(context, plan);
    const deeper = await addSubmodules(context, plan, inner, commit);
    await appendFile(
      path.join(parent.dir, '.git/config'),
      configFile([[`submodule.${name}.active`, 'true']]),
    );
    mounts.push({ source: dir, target: root, writable: false }, ...inner.mounts, ...deeper.mounts);
    notes.push(...inner.notes, ...deeper.notes);
  }
  return { mounts, notes };
}
