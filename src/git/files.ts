import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';

/** Writes texts by relative path, with the folders above them. Empty ones are left out. */
export async function writeFiles(dir: string, files: Record<string, string>): Promise<void> {
  const entries = Object.entries(files).filter(([, content]) => content);
  await Promise.all(
    entries.map(async ([name, content]) => {
      const file = path.join(dir, name);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, content);
    }),
  );
}
