import { z } from 'zod';
import { AgentStatus } from '../protocol/advert.ts';
import { Budget } from '../protocol/budget.ts';
import { Ask, NotifyTarget } from '../protocol/events.ts';
import { LEASE_TERM } from '../protocol/limits.ts';
import { Project } from '../protocol/project.ts';
import { Prose } from '../protocol/prose.ts';

const OpenTask = z.object({
  id: z.string(),
  /** That of the task's newest status. */
  revision: z.int(),
  place: z.enum(['held', 'wanted', 'none']),
  ask: Ask,
  /** The finished task whose branch it has. */
  earlier: z.string().optional(),
});
export type OpenTask = z.infer<typeof OpenTask>;

export const ChannelContext = z.object({
  name: z.string(),
  /** The first created it. They stand in while the notify list is empty. */
  admins: z.array(z.string()),
  /** Rises with each change, and orders the standings that tasks are sent. */
  revision: z.int(),
  instruction: Prose,
  notify: z.array(z.string()),
  notifyTarget: NotifyTarget.nullable(),
  leaseTerm: z.number(),
  /** For a day, and for each task. */
  budget: Budget.nullable(),
  taskCap: Budget.nullable(),
  /** Every agent that serves this channel, or once did. */
  agents: z.array(AgentStatus),
  roster: z.array(z.string()),
  projects: z.array(Project),
  /** Of projects that were removed with work still open, so that a blocked agent stays blocked from it. */
  removed: z.array(Project.pick({ tag: true, roles: true })),
  schedules: z.array(z.object({ id: z.string(), name: z.string() })),
  /** Unfinished tasks, watches and deploys, in the order in which they get a place. */
  tasks: z.array(OpenTask),
});
export type ChannelContext = z.infer<typeof ChannelContext>;

export const blankChannel = (name: string): ChannelContext => ({
  name,
  admins: [],
  revision: 0,
  instruction: '',
  notify: [],
  notifyTarget: null,
  leaseTerm: LEASE_TERM.usual,
  budget: null,
  taskCap: null,
  agents: [],
  roster: [],
  projects: [],
  removed: [],
  schedules: [],
  tasks: [],
});

export const rosterOf = (channel: ChannelContext): AgentStatus[] =>
  channel.agents.filter(({ id }) => channel.roster.includes(id));

export const projectOf = (channel: ChannelContext, tag: string | null): Project | undefined =>
  channel.projects.find((project) => project.tag === tag);

export const rolesIn = (channel: ChannelContext, tag: string | null): Project['roles'] =>
  [...channel.projects, ...channel.removed].find((project) => project.tag === tag)?.roles ?? {};

/** The accounts that drive an agent here, and so start and steer nothing. */
export const drivesAgent = (channel: ChannelContext, handle: string | null): boolean =>
  channel.agents.some(({ account, serves }) => serves && account === handle);
