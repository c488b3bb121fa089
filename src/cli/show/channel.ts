import type { Agent, Channel, ProjectView } from '../../protocol/resources.ts';
import { facts, heading, type Line, type Span, styled, table } from '../terminal.ts';

const HEALTH: Record<Agent['health'], Span> = {
  online: styled('green', 'online'),
  offline: styled('yellow', 'offline'),
  'not-serving': styled('red', 'no longer serves this channel'),
  'not-registering': styled('red', 'no longer registers'),
};

export const memberLines = ({ members }: Channel, indent = ''): Line[] =>
  table(
    members.map(({ handle, kind, role }) => [`@${handle}`, kind, role]),
    indent,
  );

export function rosterLines({ name, roster, offers }: Channel, indent = ''): Line[] {
  const row = (agent: Agent, note: string | null) => [
    `@${agent.name}`,
    agent.agent,
    HEALTH[agent.health],
    `${agent.load}/${agent.slots}`,
    agent.profiles.join(',') || '-',
    agent.tools.join(',') || '-',
    note === null ? agent.displayName : `${agent.displayName}: ${note}`,
  ];
  const rows = [
    ...roster.map((agent) => row(agent, agent.unable)),
    ...offers.map((agent) =>
      row(agent, `offers to serve. To accept: muster roster add ${name} ${agent.name}`),
    ),
  ];
  if (rows.length === 0)
    return [`${indent}No agent serves #${name}. On its computer, run: muster node serve ${name}`];
  return table([heading('agent', 'id', 'health', 'tasks', 'profiles', 'tools', 'computer'), ...rows], indent);
}

export function projectLines(project: ProjectView, indent = ''): Line[] {
  const agents = project.agents.map(
    ({ name, role, deploy, folderProblem }) =>
      `${name} (${role}${deploy ? ', may deploy' : ''})${folderProblem ? `: ${folderProblem}` : ''}`,
  );
  const deployers = project.agents.filter(({ deploy, role }) => deploy && role !== 'blocked');
  const targets = deployers.flatMap(({ name, targets: own }) => own.map((target) => `${target}, by ${name}`));
  const talkOnly = project.repo === null && project.readDirs.length === 0;
  return [
    [indent, styled('bold', `[${project.tag}]`)],
    ...facts(
      [
        ['repository', project.repo],
        ['base', project.base],
        ['folders', project.dirs.join('\n') || (talkOnly ? 'none: talk only' : null)],
        ['read-only', project.readDirs.join('\n')],
        ['prefix', project.prefix],
        ['suffix', project.suffix],
        ['set-up', project.setup],
        ['check', project.check],
        ['needs', project.needs.join(', ')],
        ['review bots', project.bots.join(', ')],
        ['deploys', targets.join('\n') || 'nobody may deploy it'],
        ['agents', agents.join('\n')],
      ],
      `${indent}  `,
    ),
  ];
}

export const projectsLines = ({ name, projects }: Channel, indent = ''): Line[] =>
  projects.length > 0
    ? projects.flatMap((project) => projectLines(project, indent))
    : [`${indent}#${name} has no project. In a checkout, run: muster project add ${name} --here`];
