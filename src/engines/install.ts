import { closeSync, existsSync, openSync, readFileSync, readSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { z } from 'zod';
import type { Mount } from '../system/confined.ts';
import type { Owner } from './engine.ts';
import { NotInstalled } from './failure.ts';

/** A command of the owner's, and the least that must be readable for it to run in the sandbox. */
export interface Program {
  command: string;
  args: readonly string[];
  mounts: readonly Mount[];
}

const SCRIPT_NAME = /\.([cm]?[jt]s|py|rb|sh|jar)$/i;

export const readOnly = (source: string, target = source): Mount => ({ source, target, writable: false });

/** On the PATH, or where installers put programs for one user. */
export function findCommand(command: string, owner: Owner, installedIn = '.local/bin'): string | undefined {
  // A relative entry would mean whichever folder the node was started in.
  const folders = (owner.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const search = [...folders, path.join(owner.home, '.local/bin'), path.join(owner.home, installedIn)].join(
    path.delimiter,
  );
  return which.sync(expandHome(command, owner), { path: search, nothrow: true }) ?? undefined;
}

export function locateProgram(command: string, args: readonly string[], owner: Owner): Program {
  const file = realpathSync(requireCommand(command, owner));
  const [interpreter, ...options] = shebang(file);
  const start = interpreter ? [...options, file] : [];
  const runner = nativeProgram(requireCommand(interpreter ?? command, owner));
  const scripts = args.map((arg) => scriptNamedBy(arg, owner));
  const files = [...(interpreter ? [file] : []), ...scripts.filter((script) => script !== undefined)];
  return {
    command: runner.command,
    args: [...start, ...args.map((arg, index) => scripts[index] ?? arg)],
    mounts: [...runner.mounts, ...files.map((script) => readOnly(installOf(script)))],
  };
}

function requireCommand(command: string, owner: Owner): string {
  const found = findCommand(command, owner);
  if (!found)
    throw new NotInstalled(`\`${command}\` was not found. Install it, or put it on the node's PATH.`);
  return path.resolve(found);
}

const expandHome = (file: string, owner: Owner) => file.replace(/^~(?=\/)/, () => owner.home);

function scriptNamedBy(arg: string, owner: Owner): string | undefined {
  const file = expandHome(arg, owner);
  if (!path.isAbsolute(file) || !existsSync(file) || !statSync(file).isFile()) return undefined;
  return SCRIPT_NAME.test(file) || shebang(file).length > 0 ? realpathSync(file) : undefined;
}

/** The interpreter and its options, without `env`: the sandbox has a PATH of its own. */
function shebang(file: string): string[] {
  const head = Buffer.alloc(256);
  const descriptor = openSync(file, 'r');
  try {
    const line = /^#!(.*)/.exec(head.toString('utf8', 0, readSync(descriptor, head)))?.[1] ?? '';
    return line.replace(/^\s*\S*\/env\s+(-S\s*)?/, '').match(/\S+/g) ?? [];
  } finally {
    closeSync(descriptor);
  }
}

function nativeProgram(found: string): Omit<Program, 'args'> {
  const file = realpathSync(found);
  const name = path.basename(file);
  // Python keeps its library in `lib/python3.12`, beside `bin/python3.12`.
  const library = /^python3\.\d+$/.test(name) ? [`../../lib/${name}`, `../../lib/lib${name}.so.1.0`] : [];
  const beside = library.map((part) => path.join(file, part)).filter((part) => existsSync(part));
  const mounts = [installOf(file), ...beside].map((part) => readOnly(part));
  // It enters a virtual environment, as made by pipx and uv, only when it is started from there.
  const virtual = ['pyvenv.cfg', 'lib'].map((part) => path.join(found, '../..', part));
  if (library.length === 0 || !virtual.every((part) => existsSync(part))) return { command: file, mounts };
  return {
    command: found,
    mounts: [...mounts, readOnly(file, found), ...virtual.map((part) => readOnly(part))],
  };
}

const Names = z.record(z.string(), z.unknown()).optional();
const Manifest = z.object({ dependencies: Names, optionalDependencies: Names, peerDependencies: Names });

/** An installed npm package, with the `node_modules` around it if it needs that. Any other file stands alone. */
function installOf(file: string): string {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(file)?.[0];
  if (!folder || !existsSync(path.join(folder, 'package.json'))) return file;
  const manifest = Manifest.parse(JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8')));
  const needed = Object.values(manifest).flatMap((names) => Object.keys(names ?? {}));
  const outermost = folder.replace(/(?<=\/node_modules)\/.*/, '');
  const nearest = folder.replace(/(?<=^.*\/node_modules)\/(@[^/]+\/)?[^/]+$/, '');
  const isOutside = (name: string) =>
    !existsSync(path.join(folder, 'node_modules', name)) &&
    [nearest, outermost].some((modules) => existsSync(path.join(modules, name)));
  return needed.some(isOutside) ? outermost : folder;
}
