import type { ProjectName } from '../node/reach-settings.ts';
import type { ProjectSetup } from '../protocol/project.ts';
import type { Home } from '../system/home.ts';
import { readSignIn } from '../system/sign-in.ts';
import { hubOf, isOutage } from './hub.ts';

export const showProject = ({ channel, tag }: ProjectName): string => `#${channel} [${tag}]`;

export async function findProject(home: Home, { channel, tag }: ProjectName): Promise<ProjectSetup> {
  const { projects } = await hubOf(home).call('channel', { channel });
  const project = projects.find((each) => each.tag === tag);
  if (project) return project;
  const tags = projects.map((each) => each.tag).join(', ') || 'none';
  throw new Error(`#${channel} has no project [${tag}]. It has: ${tags}.`);
}

/** Null while no hub can be asked, since this computer's settings can be changed without one. */
export const findProjectIfOnline = async (home: Home, name: ProjectName): Promise<ProjectSetup | null> =>
  readSignIn(home)
    ? findProject(home, name).catch((error: unknown) => {
        if (isOutage(error)) return null;
        throw error;
      })
    : null;
