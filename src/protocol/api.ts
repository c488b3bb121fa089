import { z } from 'zod';
import { Advert } from './advert.ts';
import { FileName } from './attachment.ts';
import { CalendarDate, TimeOfDay, TypedEvery, TypedWeekday, Zone } from './calendar.ts';
import { ActorHistory, Demo } from './history.ts';
import {
  Address,
  AgentId,
  AttachmentId,
  ChannelName,
  DeviceId,
  Handle,
  MessageId,
  ProfileName,
  ProjectTag,
  ScheduleName,
  TargetName,
  TaskId,
} from './ids.ts';
import { LEASE_TERM, LIMITS, SECOND } from './limits.ts';
import { ProjectSetup, Role } from './project.ts';
import { Typed } from './prose.ts';
import { Commit } from './pull.ts';
import {
  Account,
  AuditEntry,
  Channel,
  Device,
  FollowUp,
  MemberRole,
  Message,
  Prospects,
  Schedule,
  Task,
  UsageRow,
} from './resources.ts';
import type { RouteName } from './routes.ts';
import { Scope } from './scopes.ts';
import { SlackChannelId, SlackSettings, SlackUserId } from './slack.ts';

/** One object holds a call's path parameters and its query (GET, DELETE) or JSON body. */
const call = <Shape extends z.ZodRawShape, Output extends z.ZodType>(
  summary: string,
  input: Shape,
  output: Output,
) => ({ summary, input: z.strictObject(input), output });

const channel = ChannelName;
const task = TaskId;
const agent = z.string().trim().toLowerCase().min(1).max(80).describe('An agent id, or `account/name`');
const limit = z.coerce.number<number>().int().min(1).max(500).default(50);
const order = z.coerce.number<number>().describe("A message's `order`");
const key = z.string().min(1).max(200).describe('Sending the same key again posts nothing new');
const projectFields = {
  ...ProjectSetup.extend({ prefix: Typed, suffix: Typed }).partial().shape,
  tag: ProjectTag,
};
const commit = Commit.optional().describe(
  'The head that you have looked at. The default is the newest that the hub knows',
);
const budget = z.string().max(100).nullable().optional();
const flag = z.union([z.boolean(), z.stringbool()]);
const schedule = { channel, name: ScheduleName };
const scheduleFields = z.object({
  every: TypedEvery.describe('`day`, `week` or `2weeks`'),
  at: TimeOfDay.describe('Such as `09:00` or `9am`'),
  zone: Zone.describe('Such as `Europe/Copenhagen`'),
  on: TypedWeekday.optional().describe('The default is the weekday of `from`'),
  from: CalendarDate.optional().describe('The first day, in that zone, on which it may run'),
  project: ProjectTag.nullable().optional(),
  profile: ProfileName.nullable().optional(),
  agents: z
    .array(agent)
    .max(100)
    .optional()
    .describe('One of them takes each run. The default is the whole roster'),
  text: Typed.refine((text) => text.trim() !== '', 'A schedule needs a text: say what each run is to do.'),
});
const leaseRange = 'A lease lasts from 15 seconds to 1 hour.';

const EnrolledAgent = z.object({
  agent: z.string(),
  name: z.string().describe('`account/name`'),
  displayName: z.string(),
  state: z.enum(['online', 'offline', 'gone', 'revoked']).describe('`gone` has not registered for a week'),
  device: z.string(),
  serves: z.array(z.string()),
});

export const Posted = z.object({
  message: z.string(),
  task: z.string().nullable().describe('The task that the message started'),
  refused: z.string().nullable().describe('Why it started no task, or steered none'),
  steers: z.string().nullable().describe('The task that the message steers'),
});
export type Posted = z.infer<typeof Posted>;

const hubs = z.array(z.string()).optional().describe('The addresses of all hubs of a cluster');

export const API = {
  signIn: call(
    'Trade a one-time link for a token. Needs no sign-in',
    { secret: z.string().max(200).describe('What follows # in the link'), device: z.string().max(200) },
    z.object({ account: Account, token: z.string(), channels: z.array(z.string()), hubs }),
  ),
  me: call(
    'The signed-in account and its channels',
    {},
    z.object({
      account: Account,
      channels: z.array(
        z.object({
          name: z.string(),
          role: MemberRole,
          readUpTo: z.number().describe("A message's `order`"),
          unread: z.int().describe('Counted up to 100'),
          mentions: z.int().describe('Of the unread, those that mention this account'),
        }),
      ),
      scriptedAgent: z.boolean().describe('Whether this account may switch on the scripted agent'),
    }),
  ),
  invite: call(
    'Make a one-time link, and the account if it is new',
    {
      handle: Handle,
      machine: z.boolean().optional(),
      admin: z.boolean().optional().describe('Make it an admin of the channels'),
      channels: z.array(ChannelName).max(100).optional().describe('For a new account, `general` by default'),
    },
    z.object({
      link: z.string().nullable().describe('Null where an existing account was only added to channels'),
    }),
  ),
  accounts: call(
    "Your account and your machine accounts. For the hub's owner, all",
    {},
    z.array(Account.extend({ revoked: z.boolean() })),
  ),
  revokeAccount: call(
    'Cut an account off for good, with its machine accounts and their agents',
    { handle: Handle },
    z.object({ revoked: z.array(z.string()) }),
  ),
  devices: call('The sign-ins of those accounts', { account: Handle.optional() }, z.array(Device)),
  revokeDevice: call('Sign a browser, a home or a node out', { device: DeviceId }, Device),
  agents: call('The agents of those accounts', {}, z.array(EnrolledAgent)),
  revokeAgent: call(
    'Cut an agent off for good, with the sign-in that it runs under',
    { agent },
    EnrolledAgent,
  ),
  createToken: call(
    'Make a personal token. It is listed and revoked as a device',
    {
      name: z.string().trim().min(1, 'A token needs a name.').max(200),
      scope: Scope.default('read'),
      days: z.int().min(1).max(3650).optional().describe('Until it expires. By default it does not'),
    },
    Device.extend({ token: z.string().describe('Shown only this once') }),
  ),
  usage: call(
    'Tokens and cost in your channels',
    {
      channel: channel.optional(),
      days: z.coerce.number<number>().int().min(1).max(366).default(30).describe('Today included'),
    },
    z.array(UsageRow),
  ),
  audit: call(
    "Admins' acts, merges and deploys, newest first. For the hub's owner, and with a channel for its admins",
    {
      channel: channel.optional(),
      limit,
      before: z.coerce.number<number>().int().optional().describe("An entry's `position`"),
    },
    z.object({ entries: z.array(AuditEntry), more: z.boolean() }),
  ),
  enrol: call(
    'Register a computer as an agent of the signed-in account',
    {
      driverId: z.string().trim().min(1, 'A driver ID cannot be empty.').max(200),
      ...Advert.pick({ displayName: true, serves: true }).shape,
    },
    z.object({
      agent: z.string(),
      name: z.string().describe('`account/name`'),
      owner: z.string().describe('The person whose computer it is'),
      url: z.string().describe('Where people reach this hub, for links to cards'),
      channels: z
        .array(z.object({ name: z.string(), onRoster: z.boolean() }))
        .describe('Those of `serves` that exist and that this account may serve'),
    }),
  ),
  connect: call(
    'Get bus credentials that reach the subjects of this agent alone',
    { agent: AgentId, publicKey: z.string().regex(/^U[A-Z2-7]{55}$/), protocol: z.int() },
    z.object({
      servers: z.array(z.string()),
      jwt: z.string(),
      line: z.string().describe('Names those subjects'),
      hubs,
    }),
  ),
  createChannel: call('Create a channel, switched off', { name: ChannelName }, Channel),
  channel: call('A channel with its roster and projects', { channel }, Channel),
  setChannel: call(
    "Change a channel's settings",
    {
      channel,
      enabled: z.boolean().optional(),
      instruction: Typed.optional(),
      notify: z.array(Handle).max(50).optional(),
      notifyUrl: z
        .string()
        .trim()
        .max(2000)
        .nullable()
        .optional()
        .describe('Gets a signed POST when work needs a person'),
      budget: budget.describe('For a day in UTC, such as `5usd` or `2000000tokens`'),
      taskCap: budget.describe('The same for each task'),
      leaseSeconds: z
        .number()
        .min(LEASE_TERM.least / SECOND, leaseRange)
        .max(LEASE_TERM.most / SECOND, leaseRange)
        .optional(),
    },
    Channel,
  ),
  prospects: call('What would become of a mention now, and why', { channel }, Prospects),
  setMember: call(
    'Add an account to the channel, or change its role',
    { channel, handle: Handle, role: MemberRole.default('member') },
    Channel,
  ),
  removeMember: call(
    'Remove a member with their machine accounts, or leave',
    { channel, handle: Handle },
    z.object({ removed: z.array(z.string()) }),
  ),
  addToRoster: call('Add an agent that serves the channel', { channel, agent }, Channel),
  removeFromRoster: call('Remove an agent, and end its leases here', { channel, agent }, Channel),
  addProject: call('Add a project', { channel, ...projectFields }, Channel),
  setProject: call("Change a project's given fields", { channel, ...projectFields }, Channel),
  removeProject: call('Remove a project', { channel, tag: ProjectTag }, Channel),
  setRole: call(
    "Set an agent's role in a project",
    { channel, tag: ProjectTag, agent, role: Role.shape.role, deploy: z.boolean().default(false) },
    Channel,
  ),
  schedules: call("A channel's schedules", { channel }, z.array(Schedule)),
  addSchedule: call('Add a schedule. For admins', { ...schedule, ...scheduleFields.shape }, Schedule),
  setSchedule: call(
    'Pause, resume or change a schedule. For admins',
    { ...schedule, ...scheduleFields.partial().shape, paused: z.boolean().optional() },
    Schedule,
  ),
  runSchedule: call(
    'Run a schedule now. For admins',
    { ...schedule, key: key.optional() },
    Posted.pick({ task: true, refused: true }),
  ),
  removeSchedule: call('Remove a schedule. Its tasks go on. For admins', schedule, z.array(Schedule)),
  messages: call(
    'The newest messages, oldest first',
    {
      channel,
      limit,
      before: order.optional(),
      after: order.optional().describe('Gives the oldest that follow it, in place of the newest'),
    },
    z.object({ messages: z.array(Message), more: z.boolean(), position: z.int() }),
  ),
  post: call(
    'Post a message, which may start or steer a task',
    {
      channel,
      text: Typed.describe('It can be empty only with attachments'),
      attachments: z
        .array(AttachmentId)
        .max(LIMITS.attachments, `A message has at most ${LIMITS.attachments} attachments.`)
        .optional()
        .describe('Uploaded within the last day'),
      replyTo: MessageId.optional(),
      key: key.optional(),
    },
    Posted,
  ),
  message: call('One message', { message: MessageId }, Message),
  editMessage: call(
    'Change the text of a message of yours. That starts and steers nothing',
    { message: MessageId, text: Typed.refine((text) => text.trim() !== '', 'A message cannot be empty.') },
    Message,
  ),
  markRead: call(
    'Mark a channel as read',
    { channel, upTo: order.optional() },
    z.object({ readUpTo: z.number() }),
  ),
  search: call(
    'Messages and cards that hold all of these words, newest first',
    {
      query: z
        .string()
        .trim()
        .min(1, 'Give a word to search for.')
        .max(200, 'A search has at most 200 characters.'),
      channel: channel.optional(),
      limit,
      before: order.optional(),
    },
    z.object({
      messages: z.array(Message),
      more: z.boolean(),
      complete: z.boolean().describe('False while the hub is still indexing its history'),
    }),
  ),
  tasks: call(
    'Tasks, newest first',
    {
      channel: channel.optional(),
      limit,
      before: task.optional(),
      only: z
        .enum(['unfinished', 'needs-me'])
        .optional()
        .describe('`needs-me` are those that wait for something that this account can do'),
    },
    z.object({ tasks: z.array(Task), more: z.boolean() }),
  ),
  task: call('One task', { task }, Task),
  diff: call("A task's change as a patch", { task }, z.object({ diff: z.string() })),
  stop: call(
    'Stop a task and its parts. An open pull request stays open',
    { task, force: z.boolean().optional().describe('Also end a deploy that is running') },
    Task,
  ),
  retry: call('Retry a task that failed, was stopped or needs a person', { task }, Task),
  widen: call('Offer a waiting task to the whole roster', { task }, Task),
  rerun: call(
    'Ask for the same again, in a project',
    { task, project: ProjectTag, key: key.optional() },
    Posted,
  ),
  sendFollowUp: call(
    'Open a follow-up that was written down, or that the channel refused',
    { task, number: z.coerce.number<number>().int().positive() },
    FollowUp,
  ),
  merge: call('Have a node merge the pull request. For admins', { task, commit }, Task),
  confirm: call("Vouch for the watcher's own fixes. For admins", { task, commit }, Task),
  cancelDeploy: call(
    'Cancel the deploys that have not started',
    { task, target: TargetName.optional() },
    Task,
  ),
  release: call('Free the target of a deploy whose outcome is unknown. For admins', { task }, Task),
  deploy: call(
    "Deploy the head of a target's branch. For admins",
    { channel, tag: ProjectTag, target: TargetName, key: key.optional() },
    Posted,
  ),
  slack: call(
    "Your channels' links to Slack, and your Slack user. For the hub's owner, all",
    {},
    SlackSettings,
  ),
  linkSlack: call(
    'Link a Slack channel, from when you next write there. For admins',
    { channel, slackChannel: SlackChannelId },
    SlackSettings,
  ),
  unlinkSlack: call("End a link to Slack. For admins and the hub's owner", { channel }, SlackSettings),
  mapSlackUser: call(
    "Say who you are in Slack, to be confirmed there. The hub's owner can say it of anyone, with no confirmation",
    { handle: Handle, slackUser: SlackUserId },
    SlackSettings,
  ),
  unmapSlackUser: call("Forget an account's Slack user", { handle: Handle }, SlackSettings),
  confirmSlack: call(
    'Tell that the person acted as has been heard as that Slack user, or in that Slack channel. For the bridge',
    { slackId: z.union([SlackUserId, SlackChannelId]) },
    SlackSettings,
  ),
  steps: call(
    'The newest steps of a channel, an agent, or a task with its parts',
    {
      actor: Address.describe('Such as `task.t0123456789abcd` or `channel.general`'),
      limit,
      before: z.coerce.number<number>().int().optional().describe("A step's `position`"),
      after: z.coerce
        .number<number>()
        .int()
        .optional()
        .describe('Gives later steps, and waits up to 10 s for one'),
    },
    ActorHistory,
  ),
  demo: call(
    'The computers of `muster demo`. Null on any other hub',
    {},
    z.object({ demo: Demo.nullable() }),
  ),
  setConnection: call(
    'Cut a computer of `muster demo` off, or reconnect it',
    { agent: AgentId, connected: z.boolean() },
    z.object({ demo: Demo }),
  ),
  parked: call(
    "Messages that an actor could not handle. For the hub's owner",
    {},
    z.array(z.object({ actor: z.string(), event: z.string(), error: z.string(), at: z.string() })),
  ),
  useScriptedAgent: call(
    'Switch on the scripted agent and a sample project, on the computer that runs `muster up`',
    { channel },
    z.object({ suggestion: z.string().describe('A message to try it with') }),
  ),
} satisfies Record<RouteName, unknown>;

export type Input<Name extends RouteName> = z.input<(typeof API)[Name]['input']>;
export type ParsedInput<Name extends RouteName> = z.output<(typeof API)[Name]['input']>;
export type Output<Name extends RouteName> = z.output<(typeof API)[Name]['output']>;

export const FeedQuery = z.strictObject({
  after: z.coerce.number<number>().int().optional().describe('A position to resume from. The default is now'),
  channel: channel.optional(),
});

export const UploadQuery = z.strictObject({ channel, name: FileName, viewOnce: flag.default(false) });
export const DownloadQuery = z.strictObject({
  attachment: AttachmentId,
  once: flag.default(false).describe('Needed for a view-once attachment, whose one opening it uses up'),
});

/** The body of every answer outside 2xx. */
export const Problem = z.object({ error: z.string() });
