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
export const MessageId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[mcn][a-z0-9]{14}(-[a-z0-9]{1,8}){0,2}$/, 'This is not a message id. `muster log` shows them.');

/** An actor's kind and id, such as `task.t0123456789abcd`: the end of its subject. */
export const Address = z.string().regex(/^[a-z]+\.[a-z0-9_-]{1,64}$/);

export const channelAddress = (channel: string): string => `channel.${channel}`;
export const agentAddress = (agent: string): string => `agent.${agent}`;
export const taskAddress = (task: string): string => `task.${task}`;

export const shareAddress = (share: string): string => `share.${share}`;

/** Not an actor: letters to it delete blobs. */
export const BLOBS_ADDRESS = 'blobs.all';

export function splitAddress(address: string): { kind: string; id: string } {
  const dot = address.indexOf('.');
  return { kind: address.slice(0, dot), id: address.slice(dot + 1) };
}

// What a message causes takes its id from that message, so a repeat makes nothing new.
export const taskOf = (message: string): string => `t${message.slice(1)}`;
export const messageOf = (task: string): string => `m${task.slice(1)}`;
export const shareOf = (task: string, number: number): string => `${task}-s${number}`;
export const taskOfPart = (part: string): string => part.replace(/-.*/, '');
export const cardOf = (part: string, number: number): string => `c${part.slice(1)}-${number}`;
export const noticeOf = (part: string, number: number): string => `n${part.slice(1)}-${number}`;

export const Mention = z.object({ account: Handle, name: ShortName.nullable() });
export type Mention = z.infer<typeof Mention>;

export const mentionText = ({ account, name }: Mention): string =>
  `@${account}${name === null ? '' : `/${name}`}`;
