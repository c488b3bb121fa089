import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { erase } from '../../system/erase.ts';

export const childrenOf = (dir: string): string[] =>
  existsSync(dir) ? readdirSync(dir).map((name) => path.join(dir, name)) : [];

/** Deletes a folder in such a way that a crash leaves all of it or, in its place, nothing. */
export async function discard(dir: string, trash: string): Promise<void> {
  if (!existsSync(dir)) return;
  const target = path.join(trash, randomUUID());
  await mkdir(trash, { recursive: true });
  await rename(dir, target);
  await erase(target);
}

export const emptyTrash = (trash: string): Promise<unknown> =>
  Promise.allSettled(childrenOf(trash).map(erase));

/** The bytes that a folder takes. Files that vanish or cannot be read are not counted. */
export function sizeOf(dir: string): Promise<number> {
  return new Promise((resolve) => {
    execFile('du', ['-sk', '--', dir], (_, output) => resolve((Number.parseInt(output, 10) || 0) * 1024));
  });
}
