import { realpathSync } from 'node:fs';
import path from 'node:path';
import { shellQuoted } from '../../system/shell.ts';

/** Whether `inner` is `outer` or lies in it. Both are absolute, or both relative with '' for the top. */
export function within(outer: string, inner: string): boolean {
  return outer === '' || outer === inner || inner.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
}

/** The path with its links resolved, or null if nothing can be reached there. */
export function real(file: string): string | null {
  try {
    return realpathSync.native(file);
  } catch {
    return null;
  }
}

/** A path as a person typed it: spaces around it and a slash at its end mean nothing, `~` is the home. */
export function expand(typed: string, home: string): string {
  const text = typed.trim().replace(/^~(?=\/|$)/, () => home);
  return path.normalize(text).replace(/(?<=.)\/$/, '');
}

/** A word of a command that a message suggests, safe to paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./~-]+$/.test(text) ? text : shellQuoted(text);
}

/** The folders above a relative path, outermost first, beginning with ''. */
export function ancestors(folder: string): string[] {
  const names = folder ? folder.split('/') : [];
  return names.map((_, depth) => names.slice(0, depth).join('/'));
}
