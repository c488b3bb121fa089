// A backup is gzipped lines of JSON: a head, the log's records, the blobs' chunks, and a count of those lines.

import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import type { ChunkStore } from '../../bus/chunk-store.ts';
import type { BusLog } from '../../bus/log.ts';
import type { LogRecord } from '../../protocol/records.ts';
import { linesOf } from '../../system/lines.ts';

const LONGEST_LINE_MIB = 64;

const Head = z.object({
  muster: z.literal('backup'),
  format: z.literal(1, 'This backup was made by a newer Muster. Upgrade this one.'),
  at: z.string(),
  /** Where the hub's own home reached it, so that the same port is used again. */
  url: z.string(),
  /** The hub's own files, as far as the home that made the backup had them. */
  keys: z.looseObject({}).nullable(),
  certificate: z.looseObject({}).nullable(),
});
type Head = z.infer<typeof Head>;

type DataLine = { subject: string; position: number; record: LogRecord } | { subject: string; chunk: string };
type BackupLine = DataLine | { lines: number };

/** Blobs come second. Each is stored before the record that names it, so none that the log needs is missed. */
export async function* dumpData({
  log,
  chunks,
}: {
  log: BusLog;
  chunks: ChunkStore;
}): AsyncGenerator<string> {
  let lines = 0;
  for await (const { subject, position, data } of log.dump()) {
    lines++;
    yield `{"subject":${JSON.stringify(subject)},"position":${position},"record":${Buffer.from(data).toString()}}\n`;
  }
  for await (const { subject, data } of chunks.dump()) {
    lines++;
    yield `${JSON.stringify({ subject, chunk: Buffer.from(data).toString('base64') })}\n`;
  }
  yield `${JSON.stringify({ lines })}\n`;
}

/** Gives the data's lines, and throws unless the file is whole. */
export async function* readBackup(
  file: string,
  onHead: (head: Head) => void = () => {},
): AsyncGenerator<DataLine> {
  const damaged = (why: string, cause?: unknown) =>
    new Error(`${file} is not a whole backup of Muster: ${why}.`, { cause });
  const input = pipeline(createReadStream(file), createGunzip(), () => {});
  let [head, count, ended] = [undefined as z.ZodSafeParseResult<Head> | undefined, 0, false];
  try {
    for await (const text of linesOf(input, 'Something', LONGEST_LINE_MIB)) {
      const line = JSON.parse(text) as BackupLine;
      if (!head) {
        head = Head.safeParse(line);
        if (!head.success) break;
        onHead(head.data);
      } else if ('lines' in line) ended = line.lines === count;
      else {
        count++;
        yield line;
      }
    }
  } catch (cause) {
    throw damaged((cause as Error).message, cause);
  }
  const newer =
    head?.error?.issues.every(({ path }) => path[0] !== 'muster') &&
    head.error.issues.find(({ path }) => path[0] === 'format');
  if (newer) throw new Error(newer.message);
  if (!ended) throw damaged(head?.success ? 'its end is missing' : 'it does not start like one');
}

/** Reads all of it, and stores nothing. */
export async function checkBackup(
  file: string,
): Promise<{ head: Head; records: number; lastPosition: number }> {
  let [head, records, lastPosition] = [undefined as Head | undefined, 0, 0];
  for await (const line of readBackup(file, (found) => (head = found)))
    if ('record' in line) [records, lastPosition] = [records + 1, line.position];
  return { head: head as Head, records, lastPosition };
}
