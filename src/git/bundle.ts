import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { type Git, GitError, run } from './run.ts';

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
