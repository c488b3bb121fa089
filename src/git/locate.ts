import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { absoluteUrl } from './url.ts';

// These look at files alone, so they are quick and run nothing that a folder holds.

/** Where a checkout keeps its objects and branches (a linked worktree shares them). Null if it is none. */
export function commonDirOf(root: string): string | null {
  try {
    let dir = path.join(root, '.git');
    const entry = statSync(dir, { throwIfNoEntry: false });
    if (!entry) return null;
    if (entry.isFile()) dir = path.resolve(root, readFileSync(dir, 'utf8').replace('gitdir:', '').trim());
    if (!existsSync(path.join(dir, 'HEAD'))) return null;
    const pointer = path.join(dir, 'commondir');
    return existsSync(pointer) ? path.resolve(dir, readFileSync(pointer, 'utf8').trim()) : dir;
  } catch {
    return null;
  }
}

/** The top of the checkout that a real path lies in. */
export function enclosingCheckout(dir: string): string | null {
  if (commonDirOf(dir)) return dir;
  return dir === path.dirname(dir) ? null : enclosingCheckout(path.dirname(dir));
}

/** The URLs of a checkout's remotes, as its own configuration file spells them. */
export function remoteUrlsOf(root: string): string[] {
  const dir = commonDirOf(root);
  if (!dir) return [];
  try {
    const sections = readFileSync(path.join(dir, 'config'), 'utf8').split(/^\s*\[/m);
    return sections
      .filter((section) => /^remote\s/i.test(section))
      .flatMap((section) => [...section.matchAll(/^\s*url\s*=\s*"?(.*?)"?\s*$/gim)])
      .map(([, url = '']) => absoluteUrl(url, root));
  } catch {
    return [];
  }
}
