import { createReadStream } from 'node:fs';
import { beyond } from '../../git/changes.ts';
import { largeFile } from '../../git/lfs.ts';
import { contentsOf, overlapping } from '../../git/objects.ts';
import type { Git } from '../../git/run.ts';

export const knownSecrets = (secrets: readonly string[]): string[] =>
  secrets.map((secret) => secret.trim()).filter(Boolean);

/** Whether any commit beyond the base holds a secret: in its message, a file's name or a file. */
export async function holdsSecret(
  store: Git,
  work: { base: string | null; tip: string; largeFiles: readonly string[] },
  secrets: readonly string[],
): Promise<boolean> {
  const needles = knownSecrets(secrets).flatMap((secret) => [
    Buffer.from(secret),
    Buffer.from(secret, 'utf16le'),
  ]);
  if (needles.length === 0) return false;

  async function* everything() {
    yield* contentsOf(store, beyond(work.base, work.tip));
    for (const id of work.largeFiles)
      yield* createReadStream(largeFile(store.dir, id)) as AsyncIterable<Buffer>;
  }
  for await (const chunk of overlapping(everything(), Math.max(...needles.map(({ length }) => length)))) {
    if (needles.some((needle) => chunk.includes(needle))) return true;
  }
  return false;
}
