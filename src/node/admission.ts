import { homedir } from 'node:os';
import { type Folders as ProjectFolders, hasFolders } from '../protocol/project.ts';
import type { Home } from '../system/home.ts';
import type { Settings } from './settings.ts';
import { type Folders, resolveFolders } from './workspaces/folders.ts';

export type Admission = { folders: Folders | null } | { refusal: string };

export const placesOf = (home: Home) => ({ ownerHome: homedir(), musterHome: home.root });

/** What this computer's owner allows a piece of work, whatever the hub says. */
export async function admit(
  home: Home,
  settings: Settings,
  channel: string,
  project: ProjectFolders | null,
): Promise<Admission> {
  if (!settings.serves.includes(channel)) return { refusal: `It does not serve #${channel}.` };
  if (!project || !hasFolders(project)) return { folders: null };
  const resolved = await resolveFolders(project, channel, settings, placesOf(home));
  return resolved.usable ? { folders: resolved.folders } : { refusal: resolved.reason };
}
