import type { Channel } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { textOrInput } from '../input.ts';
import { CHANNEL_KEYS, type ChannelKey } from '../keys.ts';
import { memberLines, projectsLines, rosterLines } from '../show/channel.ts';
import { facts, heading, section, styled, table, tell } from '../terminal.ts';
import { showSwitch, showTime } from '../values.ts';

function showNotifyUrl({ role, notifyUrl }: Channel): string {
  if (!notifyUrl) return role === 'admin' ? 'off' : 'only admins see it';
  const { url, secret, problem } = notifyUrl;
  return `${url}\nsigned with ${secret}${problem === null ? '' : `\nThe last attempt failed: ${problem}`}`;
}

const settingsOf = (channel: Channel): Record<ChannelKey, string> => ({
  enabled: showSwitch(channel.enabled),
  instruction:
    channel.instruction === null
      ? 'only admins and the owners of agents read it'
      : channel.instruction || 'none',
  notify: channel.notify.join(', ') || "nobody, so the channel's admins stand in",
  'notify-url': showNotifyUrl(channel),
  budget: channel.budget ?? 'off',
  'task-cap': channel.taskCap ?? 'off',
  lease: showTime(channel.leaseSeconds),
});

export async function list({ home }: Context): Promise<Answer> {
  const hub = hubOf(home);
  const channels: (Channel & { unread: number; mentions: number })[] = [];
  for (const { name, unread, mentions } of (await hub.call('me', {})).channels)
    channels.push({ ...(await hub.call('channel', { channel: name })), unread, mentions });
  const rows = channels.map(({ name, role, unread, mentions, enabled, roster, projects }) => [
    `#${name}`,
    role,
    `${unread}${mentions > 0 ? ` (${mentions} for you)` : ''}`,
    showSwitch(enabled),
    `${roster.filter(({ health }) => health === 'online').length} of ${roster.length} online`,
    projects.map(({ tag }) => `[${tag}]`).join(' '),
  ]);
  const lines = table([heading('channel', 'you', 'unread', 'switch', 'agents', 'projects'), ...rows]);
  return {
    value: channels,
    lines: rows.length > 0 ? lines : ['You are in no channel. Ask an admin for an invite.'],
  };
}

export async function show({ home }: Context, name: string): Promise<Answer> {
  const channel = await hubOf(home).call('channel', { channel: name });
  return {
    value: channel,
    lines: [
      styled('bold', `#${channel.name}`),
      ...facts(Object.entries(settingsOf(channel)), '  '),
      ...section('Members', memberLines(channel, '  ')),
      ...section('Roster', rosterLines(channel, '  ')),
      ...section('Projects', projectsLines(channel, '  ')),
    ],
  };
}

export async function create({ home }: Context, name: string): Promise<Answer> {
  const channel = await hubOf(home).call('createChannel', { name });
  const next = `When it is set up, run: muster channel set ${channel.name} enabled on`;
  return { value: channel, lines: [`Created #${channel.name}, switched off. ${next}`] };
}

export async function set({ home }: Context, name: string, key: ChannelKey, text: string): Promise<Answer> {
  const change = CHANNEL_KEYS[key].read(key === 'instruction' ? await textOrInput(text) : text);
  const channel = await hubOf(home).call('setChannel', { channel: name, ...change });
  if (key === 'instruction' && channel.instruction)
    tell('A model can repeat what it was told, so keep secrets out of the instruction.');
  return { value: channel, lines: [[`#${channel.name} ${key}: `, settingsOf(channel)[key]]] };
}
