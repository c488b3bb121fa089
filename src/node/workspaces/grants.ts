import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Mount } from '../../system/confined.ts';
import { expand, real, within } from './paths.ts';
import { type FolderGrants, WorkspaceError } from './workspace.ts';

export interface Places {
  ownerHome: string;
  musterHome: string;
}

/** Where programs keep keys and sign-ins, relative to the home. */
const SIGN_INS = `.ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .npmrc .pypirc .password-store
  .claude .claude.json .codex .gemini .mozilla .config .local/share/opencode .local/share/keyrings
  .local/share/uv/credentials .local/state .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
  .gradle/gradle.properties .cache/huggingface/token Library/Keychains`.split(/\s+/);

/** Parts of those folders that hold programs and no secret. */
const PROGRAMS = ['.config/nvm', '.config/composer/vendor', '.config/yarn/global', '.claude/local'];

const resolved = (file: string) => real(file) ?? path.resolve(file);

export const realPlaces = (places: Places): Places => ({
  ownerHome: resolved(places.ownerHome),
  musterHome: resolved(places.musterHome),
});

export const isFolder = (dir: string): boolean => statSync(dir).isDirectory();

/** The home's dot-folders that are links, by where they really are. */
function linkedDotFolders(home: string): string[] {
  const entries = real(home) ? readdirSync(home, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.name.startsWith('.') && entry.isSymbolicLink())
    .flatMap((entry) => real(path.join(home, entry.name)) ?? [])
    .filter(isFolder);
}

/** Why nothing at or under this real path can be a project's folder. */
function whyClosed(dir: string, { ownerHome, musterHome }: Places): string | null {
  if (dir.toLowerCase().split('/').includes('.git')) return "it is part of a repository's .git folder";
  const samples = path.join(musterHome, 'samples');
  if (dir !== samples && within(samples, dir)) return null;
  if (within(musterHome, dir)) return "it is Muster's own data";
  const hidden =
    (within(ownerHome, dir) && path.relative(ownerHome, dir).startsWith('.')) ||
    linkedDotFolders(ownerHome).some((folder) => within(folder, dir) && !within(folder, ownerHome));
  return hidden ? "it is in one of the home's dot-folders, where programs keep their sign-ins" : null;
}

/** Why this real path is never a project's folder, whatever was granted. `places` are real paths too. */
export function whyNeverFolder(dir: string, places: Places): string | null {
  if (dir === places.ownerHome) return 'it is the home folder itself';
  if (within(dir, places.ownerHome)) return 'it holds the home folder';
  if (within(dir, places.musterHome)) return "it holds Muster's own data";
  const linked = linkedDotFolders(places.ownerHome).some((folder) => within(dir, folder));
  return whyClosed(dir, places) ?? (linked ? "it holds one of the home's dot-folders" : null);
}

/** Why sessions may never read this real path. `places` are real paths too. */
export function whyNeverToolchain(dir: string, { ownerHome, musterHome }: Places): string | null {
  const overlaps = (other: string) => within(dir, other) || within(other, dir);
  if (within(dir, ownerHome)) return 'it holds the whole home folder';
  if (overlaps(musterHome)) return "it would show Muster's own data";
  if (['/proc', '/sys', '/dev', '/run'].some(overlaps))
    return "it would show this computer's processes and sockets";
  if (PROGRAMS.some((name) => within(path.join(ownerHome, name), dir))) return null;
  const present = SIGN_INS.flatMap((name) => real(path.join(ownerHome, name)) ?? []);
  const exposed = present.find(overlaps);
  return exposed ? `it would show ${exposed}, which holds keys or sign-ins` : null;
}

/** The real path of a root that the owner wants to grant. Throws `WorkspaceError` if it cannot be one. */
export async function checkGrant(dir: string, readOnly: boolean, places: Places): Promise<string> {
  const found = dir.trim() ? real(expand(dir, places.ownerHome)) : null;
  if (!found) throw new WorkspaceError(`There is no folder "${dir}". Check the path, or create it first.`);
  if (!isFolder(found)) throw new WorkspaceError(`${dir} is a file. Grant the folder that holds it.`);
  const why = (readOnly ? whyNeverToolchain : whyClosed)(found, realPlaces(places));
  if (!why) return found;
  const next = readOnly ? 'the folder that holds only the programs' : 'a folder that holds your projects';
  throw new WorkspaceError(`${dir} cannot be granted: ${why}. Grant ${next}.`);
}

/** The read-only roots. Each is judged again, since a sign-in may have appeared in it after the grant. */
export function toolchainMounts(grants: FolderGrants, places: Places): Mount[] {
  return grants.roots
    .filter((root) => root.readOnly)
    .flatMap((root) => {
      const source = real(root.path);
      if (!source || whyNeverToolchain(source, realPlaces(places))) return [];
      return [{ source, target: root.path, writable: false }];
    });
}
