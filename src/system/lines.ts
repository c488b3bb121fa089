import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

/** Lines of JSON. `readline` would hold a line of any length, and from Node 24 on ends one at U+2028 too. */
export async function* linesOf(stream: Readable, who: string, mostMib: number): AsyncGenerator<string> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (let chunk of stream as AsyncIterable<Buffer>) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)]).toString();
      [pieces, size, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    pieces.push(chunk);
    size += chunk.length;
    if (size > mostMib * 1024 ** 2) throw new Error(`${who} wrote a line of over ${mostMib} MiB.`);
  }
}
