import path from 'node:path';
import { Readable } from 'node:stream';
import { bytes, type Git, records, run, stream } from './run.ts';

/** The raw content of each object that `git rev-list` finds for these arguments, as one stream. */
export async function* contentsOf(store: Git, revisions: readonly string[]) {
  const input = Readable.from(stream(store, ['rev-list', '--objects', '--no-object-names', ...revisions]));
  yield* stream(store, ['cat-file', '--batch', '--buffer'], { input });
}

/** Chunks that each begin with the end of the one before, so that nothing up to `length` is split. */
export async function* overlapping(chunks: AsyncIterable<Buffer>, length: number) {
  let window = Buffer.alloc(0);
  for await (const chunk of chunks) yield (window = Buffer.concat([window.subarray(-length), chunk]));
}

/** Copies the objects of these revisions into another repository's data, as one pack. */
export async function copyObjects(store: Git, revisions: readonly string[], gitDir: string): Promise<void> {
  const prefix = path.join(gitDir, 'objects/pack/pack');
  // The deltas that there are stay, and looking for more would take longer than all the rest.
  const args = [
    'pack-objects',
    '--quiet',
    '--revs',
    '--window=0',
    '--compression=1',
    '--delta-base-offset',
    prefix,
  ];
  await run(store, args, { input: `${revisions.join('\n')}\n` });
}

export interface Entry {
  mode: string;
  id: string;
  path: string;
}

function entryOf(line: string): Entry {
  const tab = line.indexOf('\t');
  const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
  return { mode, id, path: line.slice(tab + 1) };
}

const listing = async (store: Git, args: readonly string[]): Promise<string[]> =>
  records((await bytes(store, ['--literal-pathspecs', 'ls-tree', '-z', ...args])).toString(), '\0');

/** A commit's entries at these paths, or with no paths all of its files. */
export async function listTree(store: Git, commit: string, paths: readonly string[] = []): Promise<Entry[]> {
  return (await listing(store, [paths.length === 0 ? '-r' : '-t', commit, '--', ...paths])).map(entryOf);
}

/** A commit's submodules and `.gitattributes` files. Leaving the rest unparsed matters in a large one. */
export async function listSpecial(store: Git, commit: string): Promise<Entry[]> {
  const lines = await listing(store, ['-r', commit]);
  return lines.filter((line) => line.startsWith(SUBMODULE) || line.endsWith('.gitattributes')).map(entryOf);
}

export const FOLDER = '040000';
export const SUBMODULE = '160000';
