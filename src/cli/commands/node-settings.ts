import { driverIdOf } from '../../node/identity.ts';
import { readSettings, Settings } from '../../node/settings.ts';
import { ChannelName } from '../../protocol/ids.ts';
import { NEW_AGENT_WARNING } from '../../protocol/node-page.ts';
import type { Home } from '../../system/home.ts';
import { readSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer, chosenSettings, mayNotServe, tellHub } from '../computer.ts';
import { isOutage } from '../hub.ts';
import { confirm } from '../input.ts';
import { NODE_KEYS, type NodeKey } from '../keys.ts';
import { tell } from '../terminal.ts';
import { showSize, showSwitch, showTime, valid } from '../values.ts';

/** Each key's value, written so that the key reads it back. */
export const shown = (settings: Settings): Record<NodeKey, string> => ({
  enabled: showSwitch(settings.enabled),
  name: settings.name,
  'driver-id': settings.driverId ?? 'auto',
  ask: settings.ask,
  'follow-ups': settings.followUps,
  notifications: settings.notifications,
  budget: settings.budget ?? 'off',
  'max-tasks': String(settings.maxTasks),
  'default-profile': settings.defaultProfile ?? 'auto',
  'disk-quota': showSize(settings.diskQuotaGib),
  'max-silence': showTime(settings.silenceMinutes * 60),
  'max-session': showTime(settings.sessionHours * 3600),
  checkpoints: showSwitch(settings.checkpoints),
  'pull-requests': settings.pullRequests,
  scripted: showSwitch(settings.scripted),
});

async function warnOfNewAgent(home: Home, driverId: Settings['driverId']): Promise<void> {
  const settings = readSettings(home);
  if (!readSignIn(home)?.node || driverIdOf(home, settings) === driverIdOf(home, { ...settings, driverId }))
    return;
  tell(...NEW_AGENT_WARNING);
  if ((await confirm('Change the driver ID?')) === false) throw new Error('Nothing was changed.');
}

export function readKey(key: NodeKey, text: string): Partial<Settings> {
  const change = NODE_KEYS[key].read(text);
  valid(Settings, change);
  return change;
}

export async function setKeys(home: Home, change: Partial<Settings>): Promise<Settings> {
  const { settings, status } = await changeComputer(home, () => change);
  const { defaultProfile: wish } = change;
  if (wish && status && !status.profiles.includes(wish))
    tell(
      `The profile ${wish} cannot be used now. This computer has: ${status.profiles.join(', ') || 'none'}.`,
    );
  return settings;
}

export async function set({ home }: Context, key: NodeKey, text: string): Promise<Answer> {
  const change = readKey(key, text);
  if (change.driverId !== undefined) await warnOfNewAgent(home, change.driverId);
  const settings = await setKeys(home, change);
  return { value: chosenSettings(settings), lines: [`${key}: ${shown(settings)[key]}`] };
}

export async function serve({ home }: Context, name: string): Promise<Answer> {
  const channel = valid(ChannelName, name);
  const withChannel = ({ serves }: Settings) => ({ serves: [...new Set([...serves, channel])] });
  const before = readSettings(home);
  const told = await tellHub(home, { ...before, ...withChannel(before) });
  if (told instanceof Error && !isOutage(told)) throw told;
  const enrolled = told instanceof Error ? null : told;
  const onRoster = enrolled?.channels.find((served) => served.name === channel)?.onRoster ?? null;
  if (enrolled && onRoster === null) {
    throw new Error(mayNotServe(enrolled.name.replace(/\/.*/, ''), channel));
  }
  const { settings } = await changeComputer(home, withChannel);
  const lines = [`This computer serves #${channel}.`];
  if (told === null) lines.push('It has no agent yet: see `muster doctor`.');
  if (onRoster === false)
    lines.push(`It is waiting for an admin to run: muster roster add ${channel} ${enrolled?.name}`);
  return { value: { serves: settings.serves, onRoster }, lines };
}

export async function unserve({ home }: Context, channel: string): Promise<Answer> {
  const served = readSettings(home).serves.includes(channel);
  const { settings } = await changeComputer(home, ({ serves }) => ({
    serves: serves.filter((name) => name !== channel),
  }));
  const lines = [`This computer ${served ? 'no longer serves' : 'did not serve'} #${channel}.`];
  return { value: { serves: settings.serves }, lines };
}
