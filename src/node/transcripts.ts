// The engine's own record of a finished task's session, which a reply to its card can resume.

import { existsSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import path from 'node:path';
import { DAY } from '../protocol/limits.ts';
import { erase } from '../system/erase.ts';
import type { Home } from '../system/home.ts';
import { makePrivateFolder, readJson } from '../system/json-file.ts';
import type { JobFile, JobState } from './job-file.ts';
import { childrenOf, sizeOf } from './workspaces/disk.ts';

const KEPT = { time: 7 * DAY, count: 200, bytes: 1024 ** 3 };

export type Transcript = NonNullable<JobState['session']>;

/** Where a lead's engine keeps its files. */
export const engineDirOf = ({ dir }: JobFile): string => path.join(dir, 'engine');

/** Never rejects: without a transcript a fresh session does the work. */
export async function keepTranscript(home: Home, file: JobFile): Promise<void> {
  const { task, session, place } = file.state;
  if (!session || !existsSync(engineDirOf(file))) return;
  const dir = path.join(home.node.transcripts, task);
  try {
    if (existsSync(dir)) await erase(dir);
    makePrivateFolder(dir);
    writeFileSync(path.join(dir, 'session.json'), JSON.stringify({ session, place }));
    await rename(engineDirOf(file), path.join(dir, 'engine'));
  } catch {
    // What is left goes with the job's folder, or with the next pruning.
  }
}

/** Moves it into the job's folder, if it is of the same channel and project. Null if there is none. */
export async function takeTranscript(home: Home, task: string, file: JobFile): Promise<Transcript | null> {
  const dir = path.join(home.node.transcripts, task);
  try {
    const { session, place } = readJson(path.join(dir, 'session.json')) as Pick<
      JobState,
      'session' | 'place'
    >;
    if (place !== file.state.place) return null;
    await mkdir(file.dir, { recursive: true, mode: 0o700 });
    await rename(path.join(dir, 'engine'), engineDirOf(file));
    await erase(dir);
    return session;
  } catch {
    return null;
  }
}

/** The oldest go first. */
export async function pruneTranscripts(home: Home, now = Date.now()): Promise<void> {
  const dated = childrenOf(home.node.transcripts).map((dir) => ({
    dir,
    at: statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0,
  }));
  let bytes = 0;
  for (const [index, { dir, at }] of dated.sort((a, b) => b.at - a.at).entries()) {
    if (index >= KEPT.count || now - at > KEPT.time || (bytes += await sizeOf(dir)) > KEPT.bytes)
      await erase(dir);
  }
}
