import type { ProjectView } from '../../protocol/resources.ts';

export const isTalkOnly = ({ repo, dirs, readDirs }: ProjectView): boolean =>
  !repo && [...dirs, ...readDirs].length === 0;

/** The targets that some agent both has and may deploy to. */
export const deployTargets = ({ agents }: ProjectView): string[] => [
  ...new Set(agents.flatMap(({ role, deploy, targets }) => (deploy && role !== 'blocked' ? targets : []))),
];

/** The last part of the repository's URL, or of each folder. */
export function placeOf(project: ProjectView): string {
  if (isTalkOnly(project)) return 'Talk only';
  const paths = project.repo ? [project.repo] : [...project.dirs, ...project.readDirs];
  return paths.map((path) => path.split('/').findLast(Boolean)).join(', ');
}
