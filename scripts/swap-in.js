import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { filesIn } from './sources.js';

/**
 * Moves a finished build into `target` while Muster may be running from there. No file is ever missing
 * or half written: each is one rename, and those in `last` go after all that they refer to.
 * An earlier build's parts stay for `keepMs`, since a running process loads them only on first use.
 * @param {string} built
 * @param {string} target
 * @param {{ last: string[], keepMs: number }} options
 */
export function swapIn(built, target, { last, keepMs }) {
  const files = filesIn(built).toSorted((a, b) => last.indexOf(a) - last.indexOf(b));
  for (const file of files) {
    mkdirSync(path.dirname(path.join(target, file)), { recursive: true });
    renameSync(path.join(built, file), path.join(target, file));
  }
  for (const file of filesIn(target).filter((name) => !files.includes(name))) {
    const found = statSync(path.join(target, file), { throwIfNoEntry: false });
    if (found && Date.now() - found.mtimeMs >= keepMs) rmSync(path.join(target, file), { force: true });
  }
}
