import { z } from 'zod';
import {
  AgentId,
  ChannelName,
  Handle,
  ProfileName,
  ProjectTag,
  ShortName,
  TargetName,
  ToolName,
} from './ids.ts';
import { DisplayName } from './prose.ts';

export const Reason = z.string().max(2000);

const Abilities = z.object({
  displayName: DisplayName,
  /** Those that can be used now. */
  profiles: z.array(ProfileName).max(50),
  tools: z.array(ToolName).max(50),
  slots: z.int().nonnegative(),
  /** Its owner lets it merge pull requests. */
  merges: z.boolean(),
  /** Why this computer can take no work at all, such as having no engine. */
  unable: Reason.nullable(),
});

/** For each project that the node has looked at: what is wrong with its folders there, or null. */
const FolderProblems = z.record(ProjectTag, Reason.nullable());

/** An environment that a computer may deploy a project to. */
const Target = z.object({ tag: ProjectTag, name: TargetName });

/** What a node tells the hub about its computer. The hub can change none of it. */
export const Advert = Abilities.extend({
  serves: z.array(ChannelName).max(500),
  folders: z.record(ChannelName, FolderProblems),
  targets: z.array(Target.extend({ channel: ChannelName })).max(200),
});
export type Advert = z.infer<typeof Advert>;

/** An agent as one channel knows it. Of two, the higher revision wins. */
export const AgentStatus = Abilities.extend({
  id: AgentId,
  account: Handle,
  name: ShortName,
  revision: z.int(),
  presence: z.enum(['online', 'offline', 'gone']),
  serves: z.boolean(),
  folders: FolderProblems,
  targets: z.array(Target),
});
export type AgentStatus = z.infer<typeof AgentStatus>;

/** An agent that was addressed, and whether the channel would give it the work. */
export const Candidate = z.object({
  agent: AgentId,
  /** `account/name` */
  name: z.string(),
  /** A lower rank is offered the work first. */
  rank: z.int(),
  /** Why it cannot take the work now. */
  obstacle: Reason.nullable(),
  /** The obstacle also ends a lease that it holds. */
  barred: z.boolean(),
  /** It has every tool that the work needs. */
  equipped: z.boolean(),
});
export type Candidate = z.infer<typeof Candidate>;
