// Checks and makes the owner's changes to engines and profiles. Each gives what to pass to `changeSettings`.

import type { z } from 'zod';
import { CLIS, cliNamed } from '../engines/catalogue.ts';
import { API_NAMES, type ApiName } from '../engines/model/apis.ts';
import { ProfileName } from '../protocol/ids.ts';
import { type EngineSettings, OwnProfile } from './engine-settings.ts';
import { isBuiltIn, listProfiles } from './profiles.ts';

type Change = (settings: EngineSettings) => Partial<EngineSettings>;

/** What a computer can advertise. */
const MAX_PROFILES = 50;

/** What was asked for is wrong, whatever the state of this computer. */
export class InvalidChoice extends Error {}

function invalid(message: string): never {
  throw new InvalidChoice(message);
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  return error ? invalid(String(error.issues[0]?.message)) : data;
}

const namesOf = (all: readonly { name: string }[]) => all.map(({ name }) => name).join(', ') || 'none';
const without = <Named extends { name: string }>(all: readonly Named[], name: string) =>
  all.filter((each) => each.name !== name);
const switched = (names: readonly string[], name: string, isIn: boolean) => [
  ...names.filter((each) => each !== name),
  ...(isIn ? [name] : []),
];

function claimName(name: string, settings: EngineSettings, others: readonly { name: string }[]): void {
  if (isBuiltIn(name)) invalid(`${name} is a built-in profile. Choose another name.`);
  if (others.some((other) => other.name === name)) invalid(`${name} is taken. Choose another name.`);
  if (without(listProfiles({ ...settings, scripted: true }), name).length >= MAX_PROFILES)
    throw new Error(`A computer has at most ${MAX_PROFILES} profiles. Remove one first.`);
}

const forget = (name: string, { defaultProfile, profilesOff }: EngineSettings) => ({
  defaultProfile: defaultProfile === name ? null : defaultProfile,
  profilesOff: switched(profilesOff, name, false),
});

/** Adds or replaces an ACP agent. */
export const addEngine =
  (engine: EngineSettings['engines'][number]): Change =>
  (settings) => {
    const name = checked(ProfileName, engine.name);
    claimName(name, settings, settings.profiles);
    if (!engine.command.trim()) invalid('Give the command that starts the agent.');
    return { engines: [...without(settings.engines, name), { ...engine, name }] };
  };

export const removeEngine =
  (name: string): Change =>
  (settings) => {
    if (!settings.engines.some((engine) => engine.name === name))
      throw new Error(`No engine named ${name} was added. Those that were: ${namesOf(settings.engines)}.`);
    const users = settings.profiles.filter(({ engine }) => engine === name);
    if (users.length > 0) throw new Error(`Remove the profiles that use it first: ${namesOf(users)}.`);
    return { engines: without(settings.engines, name), ...forget(name, settings) };
  };

export const exposeSignIn =
  (name: string, isExposed: boolean): Change =>
  ({ exposed }) => {
    if (!cliNamed(name)) invalid(`Name one of: ${namesOf(CLIS)}.`);
    return { exposed: switched(exposed, name, isExposed) };
  };

export interface ProfileWish extends Omit<OwnProfile, 'endpoint'> {
  api?: ApiName;
  url?: string;
  key?: string;
}

function profileFor({ api, url, key, ...rest }: ProfileWish, settings: EngineSettings): OwnProfile {
  const { engine, model, effort } = checked(OwnProfile, rest);
  const cli = cliNamed(engine);
  if (!cli && !settings.engines.some(({ name }) => name === engine))
    invalid(`There is no engine named ${engine}. Use one of: ${namesOf([...CLIS, ...settings.engines])}.`);
  if (effort && cli?.efforts && !cli.efforts.includes(effort))
    invalid(`The efforts of ${cli.title} are: ${cli.efforts.join(', ')}.`);
  if (url === undefined && key === undefined) {
    if (api) invalid('An API goes with a key or an address. Give one of them too.');
    if (engine === 'opencode' && model && !model.includes('/'))
      invalid("OpenCode's models are named provider/model, as `opencode models` lists them.");
    return checked(OwnProfile, rest);
  }
  if (!cli && !api) invalid(`Say with --api which API ${engine} speaks: ${API_NAMES.join(', ')}.`);
  const apis = cli?.apis ?? API_NAMES;
  if (api && !apis.includes(api)) invalid(`${cli?.title} speaks only this API: ${apis.join(', ')}.`);
  // A key must not go to another maker by a guess.
  if (!api && url === undefined && apis.length > 1)
    invalid(`Say with --api which API the key is for: ${apis.join(', ')}.`);
  if (!model && url !== undefined && engine === 'opencode') invalid('Name the model that this server has.');
  return checked(OwnProfile, { ...rest, endpoint: { api: api ?? apis[0], url, key } });
}

/** Adds or replaces one of the owner's profiles. `keys` are the names of those that are set. */
export const addProfile =
  (wish: ProfileWish, keys: readonly string[]): Change =>
  (settings) => {
    const profile = profileFor(wish, settings);
    claimName(profile.name, settings, settings.engines);
    const key = profile.endpoint?.key;
    // What was typed is not repeated, since it may be the key itself.
    if (key !== undefined && !keys.includes(key))
      invalid("Give a key's name, after storing it with `muster node key set NAME`. No key has that name.");
    return { profiles: [...without(settings.profiles, profile.name), profile] };
  };

function requireProfile(name: string, settings: EngineSettings): void {
  const all = listProfiles(settings);
  if (!all.some((profile) => profile.name === name))
    throw new Error(`There is no profile named ${name}. This computer has: ${namesOf(all)}.`);
}

export const removeProfile =
  (name: string): Change =>
  (settings) => {
    requireProfile(name, settings);
    if (!settings.profiles.some((profile) => profile.name === name))
      throw new Error(
        `${name} comes with its engine. To stop using it, run: muster node profile off ${name}`,
      );
    return { profiles: without(settings.profiles, name), ...forget(name, settings) };
  };

/** A default that is switched off stops being the default. */
export const switchProfile =
  (name: string, on: boolean): Change =>
  (settings) => {
    requireProfile(name, settings);
    return { ...(!on && forget(name, settings)), profilesOff: switched(settings.profilesOff, name, !on) };
  };

/** Null leaves the choice to the order of the list. */
export const chooseDefault =
  (name: string | null): Change =>
  (settings) => ({ ...(name !== null && switchProfile(name, true)(settings)), defaultProfile: name });
