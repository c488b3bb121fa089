// Turns the arguments of sandbox-exec into those of bubblewrap. As on macOS, each file stays at its own path.

import fs from 'node:fs';
import { readRules } from './rules.js';

const [, text, ...rest] = process.argv.slice(2);
const end = rest.indexOf('--');
const parameters = Object.fromEntries(
  rest.slice(0, end).map((word) => /^-D(\w+)=(.*)$/s.exec(word).slice(1)),
);
const allows = readRules({ text, parameters });

const shown = [];
function layerFor(file) {
  const stats = fs.lstatSync(file);
  const isThere = shown.some((folder) => file.startsWith(`${folder}/`));
  if (file === '/' || (isThere && stats.isSymbolicLink())) return [];
  if (stats.isSymbolicLink()) return ['--symlink', fs.readlinkSync(file), file];
  if (allows('file-read-data', file)) {
    shown.push(file);
    return [allows('file-write-data', file) ? '--bind' : '--ro-bind', file, file];
  }
  return ['--perms', '0111', isThere ? '--tmpfs' : '--dir', file];
}

const port = /remote tcp4 "localhost:(\d+)"/.exec(text)[1];
const layers = Object.values(parameters)
  .toSorted((a, b) => a.length - b.length)
  .flatMap(layerFor);
const system = ['--proc', '/proc', '--dev', '/dev', '--symlink', port, '/port', '--remount-ro', '/'];
// Without --die-with-parent, so that only the warden ends what a program leaves behind.
const words = [
  '--unshare-user',
  '--unshare-pid',
  '--cap-drop',
  'ALL',
  ...layers,
  ...system,
  ...rest.slice(end),
];
process.stdout.write(words.map((word) => `${word}\0`).join(''));
