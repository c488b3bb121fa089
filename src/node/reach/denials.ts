// The proxy knows what it refused. What else the sandbox hides only shows in the words of a command that failed.

import path from 'node:path';
import type { Owner } from '../../engines/engine.ts';
import { findCommand } from '../../engines/install.ts';
import { gitFailure, quietEnv, records, run } from '../../git/run.ts';
import { isProgram } from '../../sandbox/base.ts';
import type { Cell } from '../../sandbox/sandbox.ts';
import type { Allowance } from '../reach-settings.ts';
import type { Folders } from '../workspaces/folders.ts';
import { isFolder, type Places, whyNeverToolchain } from '../workspaces/grants.ts';
import { real, shellWord, within } from '../workspaces/paths.ts';
import { allowCommand } from './allowances.ts';
import { runScript } from './script.ts';

export interface Denial {
  what: string;
  /** False where it was only read from a command's output. */
  certain: boolean;
  /** What allows it, unless nothing should. */
  command: string | null;
}

interface Failure {
  output: string;
  cell: Cell;
  allowed: Allowance;
  folders: Folders;
  owner: Owner;
  places: Places;
  /** The names of the node's keys. */
  keys: readonly string[];
}

const LOCAL_REFUSAL =
  /^(?=.*(?:refused|connect)).*?(?:localhost|127\.0\.0\.1)(?::|\D{1,20}port )(\d{2,5})/gim;
const NO_PROGRAM = /([\w.+-]+): (?:command )?not found|spawn ([\w.+-]+) ENOENT/g;
const ABSOLUTE_PATH = /(?<![\w./:])(\/[\w.@+-]+){2,}/g;

const captured = (text: string, pattern: RegExp): string[] => [
  ...new Set([...text.matchAll(pattern)].map(([, ...groups]) => groups.join(''))),
];

/** Those of `words` for which a test on `$word` fails inside the sandbox. */
async function lacking(cell: Cell, test: string, words: readonly string[]): Promise<string[]> {
  const script = `for word; do ${test} >/dev/null || echo "$word"; done`;
  return words.length > 0 ? records((await runScript(cell, script, { args: words })).output) : [];
}

async function ignoredFiles({ output, folders, owner }: Failure): Promise<string[]> {
  const words = new Set(output.match(/[\w.-]*\w/g));
  const lists = folders.repositories
    .filter(({ cloned }) => !cloned)
    .map(async ({ root }) => {
      const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
      const listed = await run({ dir: root, env: quietEnv(owner.env) }, args).catch(
        (error) => gitFailure(error) && '',
      );
      return records(listed, '\0')
        .filter((file) => !file.endsWith('/') && words.has(path.basename(file)))
        .map((file) => path.join(root, file));
    });
  return (await Promise.all(lists)).flat();
}

/** The folder to grant for a path that this computer has, if one may be. */
function grantFor(file: string, { folders, places }: Failure): string[] {
  const found = real(file);
  if (!found || isProgram(found) || folders.repositories.some(({ root }) => within(root, found))) return [];
  const dir = isFolder(found) ? found : path.dirname(found);
  const above = path.dirname(dir);
  // An installation's `bin` is of no use without what lies beside it, but `~/.local` is more than one.
  const isInstall = path.basename(dir) === 'bin' && !path.basename(above).startsWith('.');
  return [...(isInstall ? [above] : []), dir]
    .filter((each) => path.dirname(each) !== '/' && !whyNeverToolchain(each, places))
    .slice(0, 1);
}

export async function likelyDenials(failure: Failure): Promise<Denial[]> {
  const { output, cell, allowed, owner, keys } = failure;
  const ports = captured(output, LOCAL_REFUSAL).filter(
    (port) => !allowed.hosts.some((host) => String(host.port) === port),
  );
  const named = captured(output, /\b([A-Z][A-Z\d_]{2,})\b/g).filter(
    (name) => name in owner.env || keys.includes(name),
  );
  const programs = captured(output, NO_PROGRAM).flatMap((name) => findCommand(name, owner) ?? []);
  const paths = [...new Set([...programs, ...(output.match(ABSOLUTE_PATH) ?? [])])].filter(
    (file) => grantFor(file, failure).length > 0,
  );
  const [variables, files, hidden] = await Promise.all([
    lacking(cell, 'printenv "$word"', named),
    ignoredFiles(failure).then((all) => lacking(cell, 'test -e "$word"', all)),
    lacking(cell, 'test -e "$word"', paths),
  ]);
  const likely = (what: string, command: string) => ({ what, certain: false, command });
  return [
    ...ports.map((port) => likely(`localhost:${port}`, allowCommand(allowed, 'host', `localhost:${port}`))),
    ...variables.map((name) => likely(name, allowCommand(allowed, 'env', name))),
    ...files.map((file) => likely(file, allowCommand(allowed, 'file', file))),
    ...hidden.flatMap((file) =>
      grantFor(file, failure).map((dir) => likely(file, `muster node grant ${shellWord(dir)} --read-only`)),
    ),
  ];
}
