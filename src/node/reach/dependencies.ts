// Only a set-up command that ran on the untouched base, before any session, leaves dependencies for later work.

import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Cell } from '../../sandbox/sandbox.ts';
import { derivedId } from '../../system/ids.ts';
import { type Cache, copyFolder } from './caches.ts';
import { runScript } from './script.ts';

export interface Dependencies {
  /** Before the set-up: copies in what the same one installed from the same lock files, if there is such. */
  restore(command: string): Promise<boolean>;
  /** Undoes `restore`. */
  remove(): Promise<unknown>;
  /** After a set-up that passed. */
  keep(): Promise<void>;
}

export const NO_REUSE: Dependencies = {
  restore: async () => false,
  remove: async () => {},
  keep: async () => {},
};

/**
 * The set-up still runs over restored dependencies, since it may also build from sources that have changed.
 * Package managers then find nothing to install, except for `npm ci`, which begins by deleting everything.
 */
export const overRestored = (command: string): string => `npm() {
  [ "$1" != ci ] || { shift; set -- install --no-save --prefer-offline --no-audit "$@"; }
  command npm "$@"
}
${command}`;

/** The files that decide what gets installed. */
const DECIDING =
  `*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json npm-shrinkwrap.json package.json
  pnpm-workspace.yaml .npmrc .yarnrc* *.patch pyproject.toml setup.py setup.cfg requirements*.txt requirements/*
  Gemfile composer.json go.sum pom.xml *.gradle *.gradle.kts .nvmrc .node-version .python-version .ruby-version
  .tool-versions mise.toml .gitignore`.split(/\s+/);

/** Prints a digest, and `base` if the task's branch is at the base branch, with nothing changed. */
const SURVEY = `set -e
entries=$(git ls-files --stage -- "$@")
changes=$(git status --porcelain)
touched=$([ -z "$changes" ] || git status --porcelain --untracked-files=all -- "$@")
versions=$(cd "$START" && { node --version; python3 --version; } 2>/dev/null || :)
printf '%s\\n' "$entries" "$touched" "$versions" | git hash-object --stdin
[ -n "$changes" ] || [ $(git for-each-ref --points-at HEAD refs/heads | wc -l) -lt 2 ] || echo base`;

const KEPT = '/muster/kept';

const INSTALLED = `git -c core.quotePath=false ls-files --others --ignored --exclude-standard --directory |
  sed -nE 's#^((.*/)?(node_modules|\\.venv|venv|vendor|vendor/bundle|Pods))/$#./\\1#p'`;

const KEEP = `set -e
${INSTALLED} | while IFS= read -r dir; do
  [ ! -e "$KEPT/files/$dir" ] || continue
  printf '%s\\n' "$dir"
  mkdir -p "$KEPT/files/\${dir%/*}"
  cp -a "$dir" "$KEPT/files/$dir"
done >"$KEPT/list"`;

const RESTORE = `set -e
while IFS= read -r dir; do
  [ ! -e "$dir" ]
  mkdir -p "\${dir%/*}"
  cp -a "$KEPT/files/$dir" "$dir"
done <"$KEPT/list"`;

const REMOVE = `${INSTALLED} | while IFS= read -r dir; do rm -rf "$dir"; done`;

interface Reuse {
  cell: Cell;
  cache: Cache;
  /** The top of a workspace's repository in which nothing has run yet, and the project's folder, from inside. */
  root: string;
  cwd: string;
  /** This workspace's own downloads. */
  downloads: string;
  /** All else that can change what a set-up installs. */
  circumstances: string;
  mayBeBase: boolean;
  signal: AbortSignal;
}

/** A failure here only costs time, since the set-up then installs everything. */
export function reuseDependencies(reuse: Reuse): Dependencies {
  const { cell, cache, root, signal } = reuse;
  let toKeep: string | null = null;

  async function withKept(script: string, dir: string, writable: boolean): Promise<void> {
    const mounts = [{ source: path.join(dir, 'dependencies'), target: KEPT, writable }];
    const { code, errors } = await runScript(cell, script, { cwd: root, env: { KEPT }, mounts, signal });
    if (code !== 0) throw new Error(errors);
  }

  const remove = () => runScript(cell, REMOVE, { cwd: root, signal });

  return {
    async restore(command) {
      const args = DECIDING.map((pattern) => `:(glob)**/${pattern}`);
      const { code, output } = await runScript(cell, SURVEY, {
        cwd: root,
        args,
        env: { START: reuse.cwd },
        signal,
      });
      if (code !== 0) return false;
      const [digest = '', standing] = output.split('\n');
      const key = derivedId(24, digest, command, reuse.circumstances);
      if (reuse.mayBeBase && standing === 'base') toKeep = key;
      let begun = false;
      const restored = await cache.read(key, (kept) => {
        begun = true;
        return withKept(RESTORE, kept, false);
      });
      if (begun && !restored) await remove();
      return restored;
    },
    remove,
    async keep() {
      if (toKeep === null) return;
      await cache
        .keep(toKeep, async (dir) => {
          await mkdir(path.join(dir, 'dependencies'));
          await withKept(KEEP, dir, true);
          await copyFolder(reuse.downloads, path.join(dir, 'downloads'), signal);
        })
        .catch(() => signal.throwIfAborted());
    },
  };
}
