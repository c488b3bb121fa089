import * as changes from '../../node/engine-changes.ts';
import { engineNameOf } from '../../node/engine-stock.ts';
import { createKeys } from '../../node/keys.ts';
import { listProfiles } from '../../node/profiles.ts';
import type { Answer, Context } from '../command.ts';
import { readComputer } from '../computer.ts';
import { heading, table } from '../terminal.ts';
import { change, stateOf } from './node-engines.ts';

export async function list({ home }: Context): Promise<Answer> {
  const { settings, engines, profiles: usable } = await readComputer(home);
  const profiles = listProfiles(settings).map((profile) => {
    const { state, detail } = engines.find(({ name }) => name === engineNameOf(profile)) ?? {};
    return {
      ...profile,
      default: profile.name === usable[0],
      usable: usable.includes(profile.name),
      state,
      detail,
    };
  });
  const rows = profiles.map(({ name, engine, model, effort, endpoint, on: isOn, ...now }) => [
    name,
    [engine, model, effort, endpoint?.url, endpoint?.key].filter(Boolean).join(' '),
    isOn ? [now.default ? 'default' : now.state, now.detail].filter(Boolean).join('. ') : 'off',
  ]);
  return { value: profiles, lines: table([heading('profile', 'runs', 'state'), ...rows]) };
}

export async function add(
  { home }: Context,
  name: string,
  engine: string,
  { default: isDefault, ...options }: Omit<changes.ProfileWish, 'name' | 'engine'> & { default?: true },
): Promise<Answer> {
  const keys = (await createKeys(home).list()).map((key) => key.name);
  const { settings, status } = await change(home, (before) => {
    const added = changes.addProfile({ name, engine, ...options }, keys)(before);
    return { ...added, ...(isDefault && changes.chooseDefault(name)({ ...before, ...added })) };
  });
  const profile = settings.profiles.find((each) => each.name === name);
  return {
    value: profile,
    lines: [
      `Added the profile ${name}. A message asks for it with [@${name}].`,
      ...stateOf(status, profile ? engineNameOf(profile) : name),
    ],
  };
}

export async function remove({ home }: Context, name: string): Promise<Answer> {
  await change(home, changes.removeProfile(name));
  return { value: { name }, lines: [`Removed the profile ${name}.`] };
}

const switchTo =
  (isOn: boolean) =>
  async ({ home }: Context, name: string): Promise<Answer> => {
    await change(home, changes.switchProfile(name, isOn));
    return { value: { name, on: isOn }, lines: [`The profile ${name} is ${isOn ? 'on' : 'off'}.`] };
  };

export const on = switchTo(true);
export const off = switchTo(false);
