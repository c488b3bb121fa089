import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { WorkspaceError } from './workspace.ts';

const COMMITS_LIMIT = {
  bytes: 2 * 2 ** 30,
  refusal: "The task's commits are larger than 2 GiB. Have the large files taken out of them.",
};

/** A reader that writes to a file, and gives the SHA-256 of it, or '' if nothing came. */
export const saveTo =
  (file: string, limit = COMMITS_LIMIT) =>
  async (output: AsyncIterable<Buffer>) => {
    const hash = createHash('sha256');
    let size = 0;
    async function* measured() {
      for await (const chunk of output) {
        if ((size += chunk.length) > limit.bytes) throw new WorkspaceError(limit.refusal);
        hash.update(chunk);
        yield chunk;
      }
    }
    await pipeline(measured, createWriteStream(file));
    return size > 0 ? hash.digest('hex') : '';
  };
