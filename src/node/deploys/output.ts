import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { deployAt } from './folder.ts';

// A command's output is kept in numbered files, of which only the last two stay.

const PART_BYTES = 2 ** 20;

export function createOutputWriter(dir: string): (text: string) => void {
  const deploy = deployAt(dir);
  let part = 0;
  let size = 0;
  return (text) => {
    try {
      if (size >= PART_BYTES) {
        rmSync(deploy.output(part - 1), { force: true });
        part++;
        size = 0;
      }
      appendFileSync(deploy.output(part), text, { mode: 0o600 });
      size += Buffer.byteLength(text);
    } catch {
      // A full disk loses output, and must not end the deploy.
    }
  };
}

/** Each call gives what was written since the one before, as far as it is still kept. */
export function createOutputReader(dir: string): () => string {
  const deploy = deployAt(dir);
  const decoder = new StringDecoder();
  let at = { part: 0, offset: 0 };
  return () => {
    let text = '';
    for (const part of deploy.parts().filter((number) => number >= at.part)) {
      const offset = part === at.part ? at.offset : 0;
      try {
        if (statSync(deploy.output(part)).size === offset) continue;
        const content = readFileSync(deploy.output(part));
        text += decoder.write(content.subarray(offset));
        at = { part, offset: content.length };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
    }
    return text;
  };
}
