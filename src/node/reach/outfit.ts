import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Owner } from '../../engines/engine.ts';
import type { Cell, Confinement, Sandbox } from '../../sandbox/sandbox.ts';
import type { Mount } from '../../system/confined.ts';
import type { Home } from '../../system/home.ts';
import { type Places, realPlaces } from '../workspaces/grants.ts';
import { shellWord, within } from '../workspaces/paths.ts';

/** The computer on which cells are opened. */
export interface Site {
  home: Home;
  owner: Owner;
  sandbox: Sandbox | null;
  scratchDir: string;
}

export const placesAt = ({ home, owner }: Site): Places =>
  realPlaces({ ownerHome: owner.home, musterHome: home.root });

/** What one toolchain, tool or allowance adds to a cell. */
export interface Outfit {
  mounts?: readonly Mount[];
  /** The owner's programs, read-only and at their own paths. They may overlap. */
  programs?: readonly Mount[];
  /** It may depend on the proxy's address, which is known once the cell is open. */
  env?: Record<string, string> | ((origin: string) => Record<string, string>);
  path?: readonly string[];
  /** Commands by name, each a program with its first arguments. */
  launchers?: Record<string, readonly string[]>;
  /** Read-only files by their path below `GIVEN`. */
  files?: Record<string, Buffer>;
}

export const GIVEN = '/muster/given';
export const LAUNCHERS = `${GIVEN}/bin`;

/** Without those that another covers, or that would put the owner's files into a workspace. */
function outermost(programs: readonly Mount[], others: readonly Mount[]): Mount[] {
  const kept: Mount[] = [];
  for (const mount of programs.toSorted((a, b) => a.target.length - b.target.length)) {
    const covers = ({ target }: Mount) => within(target, mount.target);
    if (!kept.some(covers) && !others.some(covers)) kept.push(mount);
  }
  return kept;
}

function writeGiven(dir: string, outfits: readonly Outfit[]): void {
  const write = (name: string, content: string | Buffer, mode: number) => {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), content, { mode });
  };
  for (const { launchers = {}, files = {} } of outfits) {
    for (const [name, words] of Object.entries(launchers))
      write(`bin/${name}`, `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, 0o700);
    for (const [name, content] of Object.entries(files)) write(name, content, 0o600);
  }
}

/** Of two outfits the later one's variables win, and its folders come first on the PATH. */
export async function openOutfitted(
  { sandbox, scratchDir }: Site,
  outfits: readonly Outfit[],
  confinement: Omit<Confinement, 'mounts' | 'env' | 'path'> = {},
): Promise<Cell> {
  if (!sandbox) throw new Error('This computer has no sandbox. `muster doctor` says how to mend it.');
  const gives = outfits.some(({ launchers, files }) => Object.keys({ ...launchers, ...files }).length > 0);
  const dir = gives ? mkdtempSync(path.join(scratchDir, 'given-')) : null;
  async function clear(): Promise<void> {
    if (dir) await rm(dir, { recursive: true, force: true });
  }
  const mounts = outfits.flatMap((outfit) => outfit.mounts ?? []);
  try {
    if (dir) writeGiven(dir, outfits);
    const cell = await sandbox.open({
      ...confinement,
      mounts: [
        ...outermost(
          outfits.flatMap((outfit) => outfit.programs ?? []),
          mounts,
        ),
        ...(dir ? [{ source: dir, target: GIVEN, writable: false }] : []),
        ...mounts,
      ],

      path: [
        ...new Set([
          ...(dir ? [LAUNCHERS] : []),
          ...outfits.toReversed().flatMap((outfit) => outfit.path ?? []),
        ]),
      ],
    });
    const shared = Object.fromEntries(
      outfits.flatMap(({ env = {} }) => Object.entries(typeof env === 'function' ? env(cell.origin) : env)),
    );
    return {
      ...cell,
      spawn: (command) => cell.spawn({ ...command, env: { ...shared, ...command.env } }),
      close: () => cell.close().then(clear),
    };
  } catch (error) {
    await clear();
    throw error;
  }
}
