// What admins and agents change about a channel. A string is a refusal.

import type { ChannelEvent } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Project } from '../protocol/project.ts';
import type { Case } from '../protocol/tagged.ts';
import { type ChannelContext, projectOf, rolesIn } from './channel-context.ts';

type Change<Type> = (channel: ChannelContext, event: Case<ChannelEvent, Type>) => ChannelContext | string;

const BLANK_PROJECT: Omit<Project, 'tag'> = {
  dirs: [],
  readDirs: [],
  repo: null,
  base: null,
  setup: null,
  check: null,
  needs: [],
  bots: [],
  prefix: '',
  suffix: '',
  roles: {},
};

function whyInvalid({ repo, dirs, readDirs }: Project): string | null {
  const isAbsolute = (dir: string) => /^(\/|~(\/|$))/.test(dir);
  const all = [...dirs, ...readDirs];
  if (repo === null) {
    const relative = all.find((dir) => !isAbsolute(dir));
    return relative === undefined
      ? null
      : `Without a repository URL, a folder starts with / or ~/, and ${relative} does not.`;
  }
  const outside = all.find((dir) => isAbsolute(dir) || dir.split('/').includes('..'));
  return outside === undefined
    ? null
    : `With a repository URL, folders are paths inside it, and ${outside} is not.`;
}

function changeProject(channel: ChannelContext, tag: string, change: (project: Project) => Project) {
  const project = projectOf(channel, tag);
  if (!project) return `#${channel.name} has no project [${tag}].`;
  const changed = change(project);
  return (
    whyInvalid(changed) ?? {
      ...channel,
      projects: channel.projects.map((each) => (each === project ? changed : each)),
    }
  );
}

export const configure: Change<'configure'> = (channel, { settings }) => ({ ...channel, ...settings });

export const addAdmin: Change<'add-admin'> = (channel, { handle }) =>
  channel.admins.includes(handle) ? channel : { ...channel, admins: [...channel.admins, handle] };

export const removeAdmin = (
  channel: ChannelContext,
  { handle }: { handle: string },
): ChannelContext | string => {
  const admins = channel.admins.filter((each) => each !== handle);
  return admins.length > 0
    ? { ...channel, admins }
    : `${handle} is the last admin of #${channel.name}. Make another first.`;
};

export const removeMember: Change<'remove-member'> = (channel, event) => {
  const theirs = new Set(
    channel.agents.filter(({ account }) => account === event.handle).map(({ id }) => id),
  );
  const notify = channel.notify.filter((handle) => handle !== event.handle);
  return removeAdmin({ ...channel, notify, roster: channel.roster.filter((id) => !theirs.has(id)) }, event);
};

export const addSchedule: Change<'add-schedule'> = (channel, { id, name }) => {
  const { schedules } = channel;
  if (schedules.some((each) => each.id === id)) return channel;
  if (schedules.some((each) => each.name === name))
    return `#${channel.name} already has a schedule ${name}. \`muster schedule set\` changes it.`;
  if (schedules.length >= LIMITS.schedules) return `A channel has at most ${LIMITS.schedules} schedules.`;
  return { ...channel, schedules: [...schedules, { id, name }] };
};

export const removeSchedule: Change<'remove-schedule'> = (channel, { id }) => ({
  ...channel,
  schedules: channel.schedules.filter((each) => each.id !== id),
});

export const addToRoster: Change<'add-to-roster'> = (channel, { agent }) => {
  if (channel.roster.includes(agent)) return channel;
  if (!channel.agents.some(({ id, serves }) => id === agent && serves)) {
    return `That agent does not serve #${channel.name}. Its owner runs this first: muster node serve ${channel.name}`;
  }
  if (channel.roster.length >= LIMITS.roster) return `A roster has at most ${LIMITS.roster} agents.`;
  return { ...channel, roster: [...channel.roster, agent] };
};

export const removeFromRoster: Change<'remove-from-roster'> = (channel, { agent }) => ({
  ...channel,
  roster: channel.roster.filter((id) => id !== agent),
});

export const addProject: Change<'add-project'> = (channel, event) => {
  const project = { ...BLANK_PROJECT, ...event.project };
  const existing = projectOf(channel, project.tag);
  if (existing) {
    const isRepeat = JSON.stringify({ ...existing, roles: {} }) === JSON.stringify(project);
    return isRepeat
      ? channel
      : `#${channel.name} already has a project [${project.tag}]. \`muster project set\` changes it.`;
  }
  if (channel.projects.length >= LIMITS.projects) return `A channel has at most ${LIMITS.projects} projects.`;
  return whyInvalid(project) ?? { ...channel, projects: [...channel.projects, project] };
};

export const setProject: Change<'set-project'> = (channel, { project: fields }) =>
  changeProject(channel, fields.tag, (project) => ({ ...project, ...fields }));

export const removeProject: Change<'remove-project'> = (channel, { tag }) => {
  const roles = Object.entries(rolesIn(channel, tag)).map(
    ([agent, role]) => [agent, { ...role, deploy: false }] as const,
  );
  const removed = [
    { tag, roles: Object.fromEntries(roles) },
    ...channel.removed.filter((each) => each.tag !== tag),
  ];
  return {
    ...channel,
    projects: channel.projects.filter((project) => project.tag !== tag),
    removed: removed.filter((each) => channel.tasks.some(({ ask }) => ask.project === each.tag)),
  };
};

export const setRole: Change<'set-role'> = (channel, { tag, agent, role }) => {
  if (!channel.roster.includes(agent)) return `That agent is not on the roster of #${channel.name}.`;
  return changeProject(channel, tag, (project) => ({
    ...project,
    roles: { ...project.roles, [agent]: role },
  }));
};

export const withAgentStatus: Change<'agent-status'> = (channel, { status }) => {
  const known = channel.agents.find(({ id }) => id === status.id);
  if (!known) return { ...channel, agents: [...channel.agents, status] };
  if (status.revision <= known.revision) return channel;
  return { ...channel, agents: channel.agents.map((agent) => (agent === known ? status : agent)) };
};
