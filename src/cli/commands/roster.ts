import type { Answer, Context } from '../command.ts';
import { hubOf } from '../hub.ts';
import { rosterLines } from '../show/channel.ts';
import { tell } from '../terminal.ts';

export async function list({ home }: Context, name: string): Promise<Answer> {
  const channel = await hubOf(home).call('channel', { channel: name });
  const value = [
    ...channel.roster.map((agent) => ({ ...agent, onRoster: true })),
    ...channel.offers.map((agent) => ({ ...agent, onRoster: false })),
  ];
  return { value, lines: rosterLines(channel) };
}

export async function add({ home }: Context, name: string, agent: string): Promise<Answer> {
  const channel = await hubOf(home).call('addToRoster', { channel: name, agent });
  if (!channel.enabled) tell(`#${name} is still switched off. Run: muster channel set ${name} enabled on`);
  return { value: channel, lines: [`${agent} is on the roster of #${name}.`] };
}

export async function remove({ home }: Context, name: string, agent: string): Promise<Answer> {
  const channel = await hubOf(home).call('removeFromRoster', { channel: name, agent });
  return { value: channel, lines: [`${agent} is off the roster of #${name}.`] };
}
