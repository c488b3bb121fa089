import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const root = path.dirname(import.meta.dirname);
export const dist = path.join(root, 'dist');

/** The file in `dist` that holds the fingerprint of what it was built from. */
export const STAMP = '.built-from';

/**
 * Every file below `folder`, relative to it.
 * @param {string} folder
 */
export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
    .toSorted();

/** Of contents rather than times, which git and copying change without need. */
export function fingerprint() {
  const sources = ['src', 'scripts'].flatMap((folder) =>
    filesIn(path.join(root, folder)).map((file) => path.join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of ['package.json', 'package-lock.json', 'tsconfig.json', ...sources]) {
    hash.update(`\0${file}\0`).update(readFileSync(path.join(root, file)));
  }
  return hash.digest('hex');
}

export function isBuilt() {
  const stamp = path.join(dist, STAMP);
  return existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint();
}
