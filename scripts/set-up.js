// What `npm start` and `npm test` do first. It runs before anything is installed, so it uses Node alone.

import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { isBuilt, root } from './sources.js';

/** @typedef {Record<string, { version?: string, integrity?: string, optional?: boolean }>} Packages */

/** @param {string} lockFile */
function packagesIn(lockFile) {
  /** @type {{ packages: Packages }} */
  const { packages } = JSON.parse(readFileSync(lockFile, 'utf8'));
  return packages;
}

/**
 * Compares the lock file with the record that npm writes when an install has finished,
 * so that an interrupted install does not count and one made by hand does.
 * @param {string} folder
 */
function isInstalled(folder) {
  const record = path.join(folder, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(path.join(folder, 'package-lock.json'))).every(([place, wanted]) => {
    const found = installed[place];
    if (!found) return place === '' || wanted.optional;
    return found.version === wanted.version && found.integrity === wanted.integrity;
  });
}

/**
 * Standard output is left to the command that was asked for.
 * @param {string} doing
 * @param {string} cwd
 * @param {string} command
 * @param {string[]} args
 */
function step(doing, cwd, command, args) {
  console.error(`${doing}…`);
  const { status, error } = spawnSync(command, args, { cwd, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`${doing} failed: ${error?.message ?? 'see above'}. Put that right and run this again.`);
  process.exit(1);
}

/**
 * @param {string} what
 * @param {string} folder
 */
function install(what, folder) {
  if (isInstalled(folder)) return;
  // The build needs both kinds, whatever NODE_ENV or the user's npm settings leave out. An npm that runs this
  // script hands down its own options.
  step(`Installing ${what}`, folder, 'npm', [
    'ci',
    '--include=dev',
    '--include=optional',
    '--no-global',
    '--no-dry-run',
    '--loglevel=error',
  ]);
}

/** Puts a copy of this folder in the place of npm's global link to it, if there is one. */
export function replaceGlobalLink() {
  const link = path.join(process.env.npm_config_global_prefix ?? '', 'lib', 'node_modules', 'muster');
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(link) !== root) return;
  unlinkSync(link);
  step('Installing', root, 'npm', ['install', '--global', '--install-links', '--loglevel=error', '.']);
}

export const installLibraries = () => install('libraries', root);

export const installTestTools = () => install("the tests' tools", path.join(root, 'test', 'tools'));

export function build() {
  if (!isBuilt()) step('Building', root, process.execPath, ['scripts/build.js']);
}

/**
 * Runs a script in this very process, so that signals and the exit code need no passing on.
 * @param {string} script
 * @param {string[]} args
 */
export async function become(script, args) {
  const url = new URL(`../${script}`, import.meta.url);
  process.argv = [process.execPath, path.join(root, script), ...args, ...process.argv.slice(2)];
  await import(url.href);
}
