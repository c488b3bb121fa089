import type { MemberRole } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { memberLines } from '../show/channel.ts';

export async function list({ home }: Context, name: string): Promise<Answer> {
  const channel = await hubOf(home).call('channel', { channel: name });
  return { value: channel.members, lines: memberLines(channel) };
}

export async function set(
  { home }: Context,
  channel: string,
  handle: string,
  role: MemberRole,
): Promise<Answer> {
  const { members } = await hubOf(home).call('setMember', { channel, handle, role });
  return {
    value: members,
    lines: [`@${handle} is ${role === 'admin' ? 'an admin' : 'a member'} of #${channel}.`],
  };
}

export async function remove({ home }: Context, channel: string, handle: string): Promise<Answer> {
  const value = await hubOf(home).call('removeMember', { channel, handle });
  return {
    value,
    lines: [`No longer in #${channel}: ${value.removed.map((each) => `@${each}`).join(', ')}.`],
  };
}
