import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { type Git, GitError, records, run, stream } from './run.ts';

const MAX_HEADER_BYTES = 2 ** 20;

/**
 * Takes the objects of a bundle from anyone into a store, and gives its refs. No ref is written.
 * Throws `GitError` if an object is malformed or names one that the store does not have.
 *
 * `git fetch` checks a bundle's objects only since git 2.46, so the pack goes to `index-pack` directly.
 */
export async function receiveBundle(store: Git, file: string): Promise<Map<string, string>> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle
    .read(Buffer.allocUnsafe(MAX_HEADER_BYTES))
    .finally(() => handle.close());
  const end = buffer.subarray(0, bytesRead).indexOf('\n\n');
  const header = buffer.toString('utf8', 0, Math.max(end, 0));
  if (!/^# v[23] git bundle\n/.test(header)) throw new GitError('it is not a git bundle');

  const input = createReadStream(file, { start: end + 2 });
  await run(store, ['index-pack', '--strict', '--fix-thin', '--stdin'], { input });
  const refs = header.matchAll(/^([\da-f]{40}|[\da-f]{64}) (.+)$/gm);
  return new Map([...refs].map(([, commit = '', name = '']) => [name, commit]));
}

/** A bundle of these refs that needs only `base`, or older commits of its history. No ref need exist. */
export async function* bundleOf(store: Git, refs: ReadonlyMap<string, string>, base: string | null) {
  const revisions = [...refs.values(), ...(base ? [`^${base}`] : [])];
  const header = [
    revisions[0]?.length === 64 ? '# v3 git bundle\n@object-format=sha256' : '# v2 git bundle',
    ...(await boundaryOf(store, revisions)).map((commit) => `-${commit}`),
    ...[...refs].map(([name, commit]) => `${commit} ${name}`),
  ];
  yield Buffer.from(`${header.join('\n')}\n\n`);
  const pack = ['pack-objects', '--quiet', '--revs', '--thin', '--delta-base-offset', '--stdout'];
  yield* stream(store, pack, { input: `${revisions.join('\n')}\n` });
}

/** The commits that these revisions leave out, but stand on. */
export async function boundaryOf(store: Git, revisions: readonly string[]): Promise<string[]> {
  const lines = records(await run(store, ['rev-list', '--boundary', ...revisions, '--']));
  return lines.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
}
