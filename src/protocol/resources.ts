// What the HTTP API shows. Times are ISO 8601 in UTC.

import { z } from 'zod';
import { Attachment } from './attachment.ts';
import { Recurrence } from './calendar.ts';
import { Mention } from './ids.ts';
import { ProjectSetup, Role } from './project.ts';
import { Checks, PullState } from './pull.ts';
import { Branch, ChangedFile } from './report.ts';
import { Scope } from './scopes.ts';
import { Activity, Usage } from './session.ts';

export const Account = z.object({
  handle: z.string(),
  kind: z.enum(['person', 'machine']),
  owner: z.string().nullable().describe('The person who owns a machine account'),
  ownsHub: z.boolean(),
});
export type Account = z.infer<typeof Account>;

export const Device = z.object({
  id: z.string(),
  account: z.string(),
  name: z.string(),
  signedInAt: z.string(),
  scope: Scope.nullable().describe('Set for a personal token'),
  expiresAt: z.string().nullable(),
  current: z.boolean().describe('The one that asks'),
  revoked: z.boolean(),
});
export type Device = z.infer<typeof Device>;

export const UsageRow = z.object({
  day: z.string().describe('In UTC'),
  channel: z.string(),
  project: z.string().nullable(),
  agent: z.string(),
  agentName: z.string(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().describe('As the engines reported it'),
  budgetUsd: z
    .number()
    .describe('What a budget counts: that, and an estimate for tokens with no reported cost'),
});
export type UsageRow = z.infer<typeof UsageRow>;

export const AuditEntry = z.object({
  position: z.int(),
  at: z.string(),
  by: z
    .string()
    .nullable()
    .describe(
      'A handle, or `account/name` for an agent. Null for the hub itself, and for what happened on a forge',
    ),
  channel: z.string().nullable(),
  act: z.string().describe('Such as `add-to-roster`, `merged` or `deploy-started`'),
  detail: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const MemberRole = z.enum(['admin', 'member']);
export type MemberRole = z.infer<typeof MemberRole>;

export const Agent = z.object({
  agent: z.string(),
  account: z.string(),
  name: z.string().describe('`account/name`, as it is mentioned'),
  displayName: z.string(),
  health: z.enum(['online', 'offline', 'not-serving', 'not-registering']),
  unable: z.string().nullable().describe('Why it can take no work at all'),
  load: z.int(),
  slots: z.int(),
  profiles: z.array(z.string()),
  tools: z.array(z.string()),
});
export type Agent = z.infer<typeof Agent>;

export const ProjectView = ProjectSetup.extend({
  prefix: z.string().nullable().describe('Null for those who may not read instructions'),
  suffix: z.string().nullable(),
  agents: z.array(
    Role.extend({
      agent: z.string(),
      name: z.string(),
      folderProblem: z.string().nullable(),
      targets: z.array(z.string()),
    }),
  ),
});
export type ProjectView = z.infer<typeof ProjectView>;

export const Schedule = Recurrence.extend({
  name: z.string(),
  actor: z.string().describe('For the inspector'),
  text: z.string(),
  project: z.string().nullable(),
  profile: z.string().nullable(),
  agents: z
    .array(z.string())
    .describe('Mentions without their @, of which one takes each run. Empty for the whole roster'),
  paused: z.boolean(),
  next: z.array(z.string()).describe('The next five runs. Empty while it is paused'),
  runs: z
    .array(
      z.object({
        due: z.string(),
        task: z.string().nullable(),
        skipped: z.string().nullable().describe('Why it has no task'),
      }),
    )
    .describe('The last ten, newest first'),
});
export type Schedule = z.infer<typeof Schedule>;

/** What would become of a mention now, by the rules that decide it. */
export const Prospects = z.object({
  refused: z.string().nullable().describe('Why a mention of `@anyone` would start no task'),
  sender: z
    .string()
    .nullable()
    .describe("Why this person's mentions start none. For a machine account, its owner's"),
  places: z.object({ taken: z.int(), limit: z.int() }),
  projects: z.array(
    z.object({
      tag: z.string().nullable().describe('Null stands for tasks with no project'),
      agents: z.array(z.object({ agent: z.string(), name: z.string(), obstacle: z.string().nullable() })),
    }),
  ),
});
export type Prospects = z.infer<typeof Prospects>;

export const Channel = z.object({
  name: z.string(),
  role: MemberRole,
  enabled: z.boolean(),
  instruction: z.string().nullable().describe('Null for those who may not read instructions'),
  leaseSeconds: z.number(),
  budget: z.string().nullable().describe('For a day in UTC, such as `5usd`'),
  taskCap: z.string().nullable(),
  notify: z.array(z.string()),
  notifyUrl: z
    .object({
      url: z.string(),
      secret: z.string().describe('Signs each notification'),
      problem: z.string().nullable().describe('Why the last attempt failed'),
    })
    .nullable()
    .describe('Null for all but admins, and for a token with a lesser scope'),
  members: z.array(z.object({ handle: z.string(), kind: Account.shape.kind, role: MemberRole })),
  roster: z.array(Agent),
  offers: z.array(Agent).describe('Agents that serve the channel and wait for an admin'),
  projects: z.array(ProjectView),
});
export type Channel = z.infer<typeof Channel>;

export const TaskState = z.enum([
  'waiting',
  'planning',
  'working',
  'needs-input',
  'pr-open',
  'done',
  'failed',
  'stopped',
]);
export type TaskState = z.infer<typeof TaskState>;

export const Card = z.object({
  message: z.string(),
  role: z.enum(['lead', 'share', 'watch', 'deploy']),
  title: z.string().describe('The start of what this agent was asked'),
  agent: z.string().nullable().describe('Null until an agent takes the work'),
  agentName: z.string().nullable(),
  agentDisplayName: z.string().nullable(),
  state: z.enum([...TaskState.options, 'handed-over']),
  reason: z.string().nullable().describe('Why it waits, needs a person, failed or was stopped'),
  profile: z.string().nullable(),
  milestones: z.array(z.string()),
  notes: z.array(z.string()),
  result: z.string().nullable(),
  changedFiles: z.array(ChangedFile),
  branch: Branch.nullable(),
  startedAt: z.string().nullable(),
  endedAt: z.string().nullable(),
  usage: Usage.nullable(),
});
export type Card = z.infer<typeof Card>;

/** Only an admin can merge, confirm and release. */
export const TaskAction = z.enum([
  'stop',
  'retry',
  'widen',
  'rerun',
  'diff',
  'merge',
  'confirm',
  'cancel-deploy',
  'release',
]);
export type TaskAction = z.infer<typeof TaskAction>;

export const FollowUp = z.object({
  number: z.int(),
  title: z.string(),
  brief: z.string(),
  state: z.enum(['written', 'opened', 'refused']),
  task: z.string().nullable(),
  reason: z.string().nullable().describe('Why it was refused'),
  sendable: z.boolean(),
});
export type FollowUp = z.infer<typeof FollowUp>;

export const Task = z.object({
  id: z.string(),
  channel: z.string(),
  project: z.string().nullable(),
  requester: z.string().nullable(),
  schedule: z.string().nullable().describe('The name of the schedule that it is a run of'),
  followUpOf: z.string().nullable().describe('The task that named it'),
  continues: z.string().nullable().describe('The finished task whose session and branch it resumes'),
  message: z.string().describe('The message that asked for it'),
  title: z.string().describe('The start of that message'),
  mentions: z.array(Mention).describe('Those that asked for it, each of which can have a card'),
  addressed: z.array(Mention).describe('Who may take it now'),
  createdAt: z.string(),
  state: TaskState,
  reason: z.string().nullable(),
  result: z.string().nullable(),
  branch: Branch.nullable(),
  pullRequest: z
    .object({
      branch: z.string(),
      base: z.string(),
      url: z.string().describe('Its page, or on plain git the remote'),
      number: z.int().nullable(),
      state: PullState,
      head: z.string(),
      checks: Checks.nullable().describe('Null while nobody has looked'),
      commands: z.string().describe('How to merge it with git'),
    })
    .nullable(),
  actions: z.array(TaskAction).describe('What a member can do with it now'),
  cards: z.array(Card),
  followUps: z.array(FollowUp),
});
export type Task = z.infer<typeof Task>;

export const Message = z.object({
  id: z.string(),
  channel: z.string(),
  order: z.number().describe('Sorts a channel, and never changes'),
  revision: z.int().describe('Of two copies of a message, the higher is the newer'),
  at: z.string(),
  kind: z.enum(['text', 'card', 'notice', 'follow-ups']),
  author: z.string(),
  text: z
    .string()
    .describe('Markdown for a text. Plain text for a notice, and for the summary of a card or of follow-ups'),
  edited: z.boolean(),
  mentions: z.array(z.string()).describe('The people whom it mentions'),
  attachments: z.array(
    Attachment.extend({
      openedBy: z.array(z.string()).describe('Who has had a view-once one'),
      deleted: z.boolean(),
    }),
  ),
  replyTo: z.string().nullable(),
  steering: z
    .enum(['pending', 'delivered', 'missed'])
    .nullable()
    .describe('For a reply that steers: whether the engine has it. Missed: the work ended first'),
  task: Task.nullable().describe(
    'For follow-ups, and for a card, which is the entry of `cards` that has this id',
  ),
});
export type Message = z.infer<typeof Message>;

export const FeedEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), message: Message }).describe('A new or changed message'),
  z.object({ type: z.literal('channel'), channel: z.string() }).describe('Read this channel again'),
  z
    .object({ type: z.literal('activity'), card: z.string(), activity: z.array(Activity) })
    .describe('Live thinking and tool use. It is stored nowhere, and never sent again'),
  z.object({ type: z.literal('position'), position: z.int() }).describe('All up to here has been sent'),
]);
export type FeedEvent = z.infer<typeof FeedEvent>;
