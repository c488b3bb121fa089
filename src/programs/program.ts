import { execFile } from 'node:child_process';
import { rename } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { cacheFolder, inWorkFolder } from './cache.ts';

export type FindOptions = { onProgress?: (line: string) => void };

/** One place to fetch a program from. `fetch` leaves it anywhere inside `work` and returns its path. */
export type Source = { name: string; fetch: (work: string) => Promise<string> };

/** An outside program that is a single file and answers `--version`. */
export type Program = {
  command: string;
  oldestVersion: string;
  /** Tried in order, and asked for only when the program is not here yet. */
  sources: () => Promise<Source[]>;
  /** What a person can do when every source has failed. */
  advice: () => Promise<string>;
};

export class ProgramUnavailable extends Error {
  override name = 'ProgramUnavailable';
}

// Not execa: this runs at every start, and loading that would take longer than the check itself.
const run = promisify(execFile);

const messageOf = (error: unknown): string => (error instanceof Error ? error.message.trim() : String(error));

/** Why `file` cannot serve as `program`, or null when it can. */
export async function faultOf(program: Program, file: string): Promise<string | null> {
  try {
    const { stdout } = await run(file, ['--version'], { timeout: 30_000 });
    const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
    if (!version) return `${file} does not say which version it is`;
    const tooOld = version.localeCompare(program.oldestVersion, 'en', { numeric: true }) < 0;
    return tooOld
      ? `${file} is version ${version}, and Muster needs ${program.oldestVersion} or newer`
      : null;
  } catch (error) {
    return `${file} does not run (${messageOf(error)})`;
  }
}

/** The full path of a usable `program`: the first on PATH, the cached one, or one fetched now. */
export async function findProgram(program: Program, { onProgress }: FindOptions): Promise<string> {
  const cached = path.join(cacheFolder(), program.command);
  const onPath = (await which(program.command, { all: true, nothrow: true })) ?? [];
  const faults: string[] = [];
  // A relative entry of PATH would run whatever the current folder, perhaps a stranger's checkout, holds.
  for (const file of onPath.filter((found) => path.isAbsolute(found))) {
    const fault = await faultOf(program, file);
    if (!fault) return file;
    faults.push(fault);
  }
  if (!(await faultOf(program, cached))) return cached;

  for (const fault of faults) onProgress?.(`${fault}.`);
  for (const source of await program.sources()) {
    onProgress?.(`Fetching ${program.command} from ${source.name}…`);
    try {
      await inWorkFolder(async (work) => {
        const file = await source.fetch(work);
        const fault = await faultOf(program, file);
        if (fault) throw new Error(fault);
        await rename(file, cached);
      });
      return cached;
    } catch (error) {
      faults.push(`Fetching from ${source.name} failed: ${messageOf(error)}`);
    }
  }
  const summary = `Muster needs ${program.command} ${program.oldestVersion} or newer. ${await program.advice()}`;
  throw new ProgramUnavailable([summary, ...faults].join('\n- '));
}
