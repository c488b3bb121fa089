import { z } from 'zod';

/** Names go into bus subjects and mentions, which is why their alphabet is small. */
const name = (what: string, sigil = '') =>
  z
    .string()
    .trim()
    .toLowerCase()
    .overwrite((text) => (text.startsWith(sigil) ? text.slice(sigil.length) : text))
    .regex(
      /^[a-z0-9]([a-z0-9_-]{0,30}[a-z0-9])?$/,
      `${what} has 1 to 32 letters (a to z) or digits, with - or _ only in between.`,
    );

export const Handle = name('A handle', '@');
export const ChannelName = name('A channel name', '#');
export const ProjectTag = name('A project tag');
export const ProfileName = name('A profile name');
export const ShortName = name('A short name');
export const TargetName = name('A deploy target');
export const ScheduleName = name("A schedule's name");
export const ToolName = name('A tool name');

/** Handles that mean something else in a mention or as an author. */
export const ANYONE = 'anyone';
export const MUSTER = 'muster';

export const AgentId = z.string().regex(/^a[a-z0-9]{15}$/, 'This is not an agent id.');
export const TaskId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^t[a-z0-9]{14}$/, 'This is not a task id. `muster task list` shows them.');
/** A task's id, or that of one of its parts, which has a letter and a number after it. */
export const PartId = z.string().regex(/^t[a-z0-9]{14}(-[swcd]\d{1,4})?$/);
export const DeviceId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^d[a-f0-9]{14}$/, 'This is not a device id. `muster device list` shows them.');
export const ScheduleId = z.string().regex(/^s[a-z0-9]{14}$/);
export const AttachmentId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^f[a-z0-9]{14}$/, 'This is not an attachment id. `muster log` shows them.');
export const MessageId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[mcn][a-z0-9]{14}(-[a-z0-9]{1,8}){0,2}$/, 'This is not a message id. `muster log` shows them.');

/** An actor's kind and id, such as `task.t0123456789abcd`: the end of its subject. */
export const Address = z.string().regex(/^[a-z]+\.[a-z0-9_~-]{1,100}$/);

export const deviceOf = (tokenHash: string): string => `d${tokenHash.slice(0, 14)}`;
/** What a node's bus credentials reach: one agent as one sign-in, so that revoking that leaves them nothing. */
export const lineOf = (agent: string, device: string): string => `${agent}-${device}`;

export const channelAddress = (channel: string): string => `channel.${channel}`;
export const agentAddress = (agent: string): string => `agent.${agent}`;
export const taskAddress = (task: string): string => `task.${task}`;

export const scheduleAddress = (schedule: string): string => `schedule.${schedule}`;
export const targetAddress = (channel: string, project: string, target: string): string =>
  `target.${channel}~${project}~${target}`;

const PART_KINDS = ['share', 'watch', 'confirmation', 'deploy'] as const;
export type PartKind = (typeof PART_KINDS)[number];

export const partOf = (task: string, kind: PartKind, number = 1): string => `${task}-${kind[0]}${number}`;
export const kindOfPart = (part: string): PartKind | 'task' =>
  PART_KINDS.find((kind) => kind[0] === part.split('-')[1]?.[0]) ?? 'task';
export const numberOfPart = (part: string): number => Number(part.split('-')[1]?.slice(1));
export const partAddress = (part: string): string => `${kindOfPart(part)}.${part}`;
export const isPartAddress = (address: string): boolean =>
  ['task', ...PART_KINDS].includes(splitAddress(address).kind);

/** Not an actor: letters to it delete blobs. */
export const BLOBS_ADDRESS = 'blobs.all';

export function splitAddress(address: string): { kind: string; id: string } {
  const dot = address.indexOf('.');
  return { kind: address.slice(0, dot), id: address.slice(dot + 1) };
}

// What a message causes takes its id from that message, so a repeat makes nothing new.
export const taskOf = (message: string): string => `t${message.slice(1)}`;
export const messageOf = (task: string): string => `m${task.slice(1)}`;
export const taskOfPart = (part: string): string => part.replace(/-.*/, '');
export const cardOf = (part: string, number: number): string => `c${part.slice(1)}-${number}`;
export const noticeOf = (part: string, number: number): string => `n${part.slice(1)}-${number}`;

/** The message under a task's card that lists its follow-ups. */
export const followUpListOf = (task: string): string => `n${task.slice(1)}-f`;
export const branchOf = (part: string): string => `muster/${part}`;

const SCATTER = 0x9e3779b97f4a7c15f3n;

/** The id of the numbered task that a task or a schedule gives rise to. It is as random as that one's own. */
export function offspringOf(parent: string, number: number): string {
  const value = Array.from(parent.slice(1)).reduce(
    (sum, digit) => 36n * sum + BigInt(parseInt(digit, 36)),
    1n,
  );
  return `t${(((value * SCATTER + BigInt(number)) * SCATTER) % 36n ** 14n).toString(36).padStart(14, '0')}`;
}

export const Mention = z.object({ account: Handle, name: ShortName.nullable() });
export type Mention = z.infer<typeof Mention>;

export const mentionText = ({ account, name }: Mention): string =>
  `@${account}${name === null ? '' : `/${name}`}`;
