// An allowed file is a link in the workspace, to a copy outside it. So not even `git add --force` reads it.

import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Cell } from '../../sandbox/sandbox.ts';
import { real, within } from '../workspaces/paths.ts';
import { GIVEN } from './outfit.ts';
import { runScript } from './script.ts';
import { outside, type Place } from './stores.ts';

const MAX_FILE_BYTES = 256 * 1024;
const CLONE = '/muster/clone';

/** Throws unless a real file of a fitting size is there. */
export function readAllowedFile(file: string): Buffer {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no file ${file}.`);
  if (!stats.isFile() || real(file) !== file)
    throw new Error(`${file} is a folder or a link, and not a file.`);
  if (stats.size > MAX_FILE_BYTES)
    throw new Error(`${file} is over the limit of ${MAX_FILE_BYTES / 1024} KiB.`);
  return readFileSync(file);
}

/** Ignored by its path too, since the base's `.gitignore` may differ from the owner's. */
const LINK = `set -e
cd "$CLONE"
mkdir -p "\${1%/*}"
case $(readlink "$1" || :) in */files/*"\${1#.}") exec ln -sfn "$2" "$1" ;; esac
if [ -e "$1" ] || [ -L "$1" ]; then echo 'The workspace has a file of its own there.' >&2; exit 1; fi
printf '\\n%s\\n' "$3" >>.git/info/exclude
ln -s "$2" "$1"`;

/** Throws if the file is not one of the project's checkouts. */
export function giveFile(place: Place, file: string) {
  const root = place.folders.repositories.find((each) => !each.cloned && within(each.root, file))?.root;
  const clone = root && outside(place, root);
  if (!clone) throw new Error(`${file} is not in a checkout of this project.`);
  const content = readAllowedFile(file);
  const name = path.join('files', file);
  const relative = path.relative(root, file);
  const pattern = `/${relative.replaceAll(/[\\*?[ ]/g, '\\$&')}`;
  return {
    content,
    outfit: { files: { [name]: content } },
    async link(cell: Cell, signal: AbortSignal): Promise<void> {
      const { code, errors } = await runScript(cell, LINK, {
        args: [`./${relative}`, path.join(GIVEN, name), pattern],
        env: { CLONE },
        // The session itself may have no right to write there.
        mounts: [{ source: clone, target: CLONE, writable: true }],
        signal,
      });
      if (code !== 0) throw new Error(errors.trim());
    },
  };
}
