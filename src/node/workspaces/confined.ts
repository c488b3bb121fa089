import { text } from 'node:stream/consumers';
import { GitError, summary } from '../../git/run.ts';
import type { Mount } from '../../system/confined.ts';
import type { Context } from './context.ts';

/** Runs a shell script and gives what it printed, or hands that to `read`. Throws `GitError` if it fails. */
export type Shell = (script: string, env?: Record<string, string>, read?: Reader) => Promise<string>;
type Reader = (output: AsyncIterable<Buffer>) => Promise<string>;

const TIMEOUT_MS = 30 * 60_000;
const MAX_TEXT_BYTES = 64 * 1024;

async function* beginning(output: AsyncIterable<Buffer>) {
  let size = 0;
  for await (const chunk of output) {
    if (size < MAX_TEXT_BYTES) yield chunk;
    size += chunk.length;
  }
}

const shortText: Reader = (output) => text(beginning(output));

/** The only way in which the node works on a clone: git there obeys whatever a session left in it. */
export async function confined<T>(
  { sandbox, signal }: Context,
  place: { mounts: readonly Mount[]; root: string; env?: Record<string, string> },
  work: (shell: Shell) => Promise<T>,
): Promise<T> {
  const cell = await sandbox.open({ mounts: place.mounts, cwd: place.root, env: place.env });
  const stop = () => void cell.close();
  const timer = setTimeout(stop, TIMEOUT_MS);
  signal?.addEventListener('abort', stop);
  try {
    return await work(async (script, env, read = shortText) => {
      signal?.throwIfAborted();
      const child = cell.spawn({ command: '/bin/sh', args: ['-ec', script], env: { LC_ALL: 'C', ...env } });
      child.stdin.end();
      const [output, errors, { code }] = await Promise.all([
        read(child.stdout),
        shortText(child.stderr),
        child.exited,
      ]);
      signal?.throwIfAborted();
      if (code !== 0) throw new GitError(code === null && !errors ? 'git was stopped' : summary(errors));
      return output;
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    await cell.close();
  }
}
