import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../system/confined.ts';
import { ancestors, real, within } from './paths.ts';
import { WorkspaceError } from './workspace.ts';

/** Makes a folder under `top`, and refuses to pass through a link on the way. */
export function makeFolder(top: string, folder: string): string {
  for (const step of [...ancestors(folder), folder]) {
    const dir = path.join(top, step);
    try {
      mkdirSync(dir);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    if (real(dir) !== dir) {
      throw new WorkspaceError(`${step} is a link where a folder is needed. Change the project's folders.`);
    }
  }
  return path.join(top, folder);
}

/**
 * Makes a place for each mount that lies in another. Inside a writable one, the folders on the way
 * become mounts too: a mount cannot be renamed, so a session cannot put a link or a copy in its place.
 */
export function nest(mounts: readonly Mount[]): Mount[] {
  const nested: Mount[] = [];
  for (const mount of mounts.toSorted((a, b) => a.target.length - b.target.length)) {
    const outer = nested.findLast(({ target }) => within(target, mount.target));
    if (outer?.target === mount.target && outer.source === mount.source) continue;
    if (outer) {
      const inner = path.relative(outer.target, mount.target);
      makeFolder(outer.source, inner);
      for (const step of outer.writable ? ancestors(inner).slice(1) : []) {
        nested.push({
          source: path.join(outer.source, step),
          target: path.join(outer.target, step),
          writable: true,
        });
      }
    }
    nested.push(mount);
  }
  return nested;
}
