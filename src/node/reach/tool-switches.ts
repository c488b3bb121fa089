import type { KnownTool } from '../../protocol/tools.ts';
import { type ProjectName, sameProject } from '../reach-settings.ts';
import type { Settings } from '../settings.ts';

/** To be shown, and agreed to, before Docker is switched on. */
export const DOCKER_WARNING =
  'Docker is root on this computer. With it, whoever can ask for work in this project can read and change ' +
  'every file here, your keys included. The sandbox does not stop that.';

export const hasDocker = ({ docker }: Settings, project: ProjectName): boolean =>
  docker.some((each) => sameProject(each, project));

/** For at least one project. */
export const isOn = ({ tools, docker }: Settings, name: KnownTool): boolean =>
  name === 'docker' ? docker.length > 0 : tools.includes(name);

/** Docker is switched on for one project, and off for one or all. The others take none. */
export function checkSwitch(name: KnownTool, on: boolean, project: ProjectName | null): void {
  if (name !== 'docker' && project)
    throw new Error(`Only docker is switched for one project. ${name} is for all.`);
  if (name === 'docker' && on && !project)
    throw new Error('Docker is switched on for one project: muster node tool on docker CHANNEL TAG');
}

export function withSwitch(
  { tools, docker }: Settings,
  name: KnownTool,
  on: boolean,
  project: ProjectName | null,
): Partial<Settings> {
  checkSwitch(name, on, project);
  if (name !== 'docker') return { tools: [...tools.filter((each) => each !== name), ...(on ? [name] : [])] };
  const others = docker.filter((each) => project && !sameProject(each, project));
  return { docker: on && project ? [...others, project] : others };
}
