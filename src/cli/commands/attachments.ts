import { statSync } from 'node:fs';
import { open, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Client } from '../../client/client.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

/** Checks them all before it sends any, and gives their ids. */
export async function upload(
  hub: Client,
  channel: string,
  files: readonly string[],
  viewOnce: boolean,
): Promise<string[]> {
  if (files.length > LIMITS.attachments)
    throw new Error(`A message has at most ${LIMITS.attachments} attachments. Nothing was posted.`);
  for (const file of files) {
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile())
      throw new Error(`${file} ${found ? 'is not a file' : 'does not exist'}. Nothing was posted.`);
    if (found.size > LIMITS.attachmentBytes)
      throw new Error(
        `${file} is over the limit of ${LIMITS.attachmentBytes / 1024 ** 2} MiB for an attachment. Nothing was posted.`,
      );
  }
  const ids: string[] = [];
  for (const file of files) {
    if (process.stderr.isTTY) tell(`Sending ${file}…`);
    ids.push((await hub.upload({ channel, name: path.basename(file), viewOnce }, await readFile(file))).id);
  }
  return ids;
}

export async function download(
  { home, json }: Context,
  attachment: string,
  file: string,
  { once = false },
): Promise<Answer | void> {
  const fetched = async () => Buffer.from(await hubOf(home).download({ attachment, once }));
  if (file === '-') {
    if (json || process.stdout.isTTY) wrongUsage('Give a file to save it in, or send the output to one.');
    return void process.stdout.write(await fetched());
  }
  // Made first, so that an opening is not used up with nowhere to put the bytes.
  const handle = await open(file, 'wx').catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'EEXIST' ? new Error(`${file} exists. Choose another name.`, { cause }) : cause;
  });
  try {
    const bytes = await fetched();
    await handle.writeFile(bytes);
    return { value: { file: path.resolve(file), size: bytes.length }, lines: [`Saved ${file}.`] };
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}
