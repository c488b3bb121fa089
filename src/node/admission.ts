import { homedir } from 'node:os';
import { type Folders as ProjectFolders, hasFolders, type ProjectSetup } from '../protocol/project.ts';
import type { Grant, Offer } from '../protocol/wanted.ts';
import type { Home } from '../system/home.ts';
import { hasDocker } from './reach/tool-switches.ts';
import type { Settings, Target } from './settings.ts';
import { type Folders, forPullRequest, resolveFolders } from './workspaces/folders.ts';

export type Admission = { folders: Folders | null } | { refusal: string };

export const placesOf = (home: Home) => ({ ownerHome: homedir(), musterHome: home.root });

export const targetOf = (
  { targets }: Settings,
  work: Pick<Offer, 'channel' | 'project' | 'target'>,
): Target | undefined =>
  targets.find(
    ({ channel, tag, name }) => channel === work.channel && tag === work.project?.tag && name === work.target,
  );

/** What this computer's owner allows a piece of work, whatever the hub says. */
export async function admit(
  home: Home,
  settings: Settings,
  channel: string,
  project: (ProjectFolders & Partial<Pick<ProjectSetup, 'tag' | 'needs'>>) | null,
): Promise<Admission> {
  if (!settings.serves.includes(channel)) return { refusal: `It does not serve #${channel}.` };
  const { tag, needs } = project ?? {};
  if (tag && needs?.includes('docker') && !hasDocker(settings, { channel, tag })) {
    return {
      refusal:
        `Docker is not switched on for [${tag}] there. It is root on that computer, and its owner can run ` +
        `\`muster node tool on docker ${channel} ${tag}\`.`,
    };
  }
  if (!project || !hasFolders(project)) return { folders: null };
  const resolved = await resolveFolders(project, channel, settings, placesOf(home)).catch(
    ({ message }: Error) => ({ usable: false, reason: `Its folders cannot be read: ${message}` }) as const,
  );
  return resolved.usable ? { folders: resolved.folders } : { refusal: resolved.reason };
}

/** The same for an offer or a lease, whose role may ask for more or for less. */
export async function admitWork(home: Home, settings: Settings, work: Offer | Grant): Promise<Admission> {
  const { role, channel, project, target } = work;
  if (role === 'deploy') {
    // A command that runs is reported on, whatever has changed since.
    if ('duty' in work && work.duty?.duty.type === 'deploy' && work.duty.duty.started)
      return { folders: null };
    return targetOf(settings, work)
      ? admit(home, settings, channel, null)
      : { refusal: `It has no target ${String(target)}.` };
  }
  if (role === 'confirmation' && settings.pullRequests === 'watch')
    return { refusal: 'Its owner has set it to review nothing.' };
  const admitted = await admit(home, settings, channel, project);
  const isOnPull = role === 'watch' || role === 'confirmation';
  return isOnPull && 'folders' in admitted && admitted.folders
    ? { folders: forPullRequest(admitted.folders) }
    : admitted;
}
