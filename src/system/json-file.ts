import { mkdirSync, readFileSync } from 'node:fs';
import { open, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';

export const makePrivateFolder = (dir: string): void => void mkdirSync(dir, { recursive: true, mode: 0o700 });

/** Undefined where there is no such file. */
export function readJson(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(`${file} cannot be read: ${(cause as Error).message}`, { cause });
  }
}

const asText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

async function syncFolderOf(file: string): Promise<void> {
  const folder = await open(path.dirname(file));
  await folder.sync().finally(() => folder.close());
}

/** Replaces the file whole, readable by its owner alone. With `fsync` it also survives a power cut. */
export async function writeJson(file: string, value: unknown, { fsync = true } = {}): Promise<void> {
  makePrivateFolder(path.dirname(file));
  await writeFileAtomic(file, asText(value), { mode: 0o600, fsync });
  if (fsync) await syncFolderOf(file);
}

/** The same with fewer system calls, for a file that is no link and has one writer at a time. */
export async function writeOwnJson(file: string, value: unknown): Promise<void> {
  makePrivateFolder(path.dirname(file));
  await writeFile(`${file}.new`, asText(value), { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
  await syncFolderOf(file);
}
