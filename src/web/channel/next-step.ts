import type { Agent, Channel } from '../../protocol/resources.ts';
import { isReady, mentionOf, SCRIPTED } from './agents.ts';

export type NextStep =
  | { type: 'computer' }
  | { type: 'engine'; agents: Agent[] }
  | { type: 'project' }
  | { type: 'message'; suggestion: string };

/** The first thing that stands between this channel and a finished task. */
export function nextStep(channel: Channel): NextStep {
  const { roster, projects } = channel;
  if (roster.length === 0) return { type: 'computer' };

  const equipped = roster.filter(({ profiles }) => profiles.length > 0);
  const agent = equipped.find(isReady) ?? equipped[0];
  if (!agent) return { type: 'engine', agents: roster };

  const usable = projects.find(({ agents }) =>
    agents.some((role) => role.agent === agent.agent && role.role !== 'blocked' && !role.folderProblem),
  );
  const project = usable ?? projects[0];
  if (!project) return { type: 'project' };
  return {
    type: 'message',
    suggestion: `${mentionOf(agent, channel)} [${project.tag}] run the tests and fix what fails`,
  };
}

export const isOnlyScripted = ({ roster }: Channel): boolean =>
  roster.every(({ profiles }) => profiles.every((profile) => profile === SCRIPTED));

export function addProject({ name, projects }: Channel): string {
  const taken = projects.some(({ tag }) => tag === 'core');
  return `muster project add ${name} ${taken ? 'TAG' : 'core'} --here`;
}
