// Which profile a session gets, and what its engine's failure means for the work.
import type { EngineFailure } from '../protocol/session.ts';
import { resetTime } from './engine-shelf.ts';
import type { Profile } from './profiles.ts';
import { GiveUp, type Work } from './work.ts';

export function chooseProfile({ shop, hold, state, reporter }: Work): Profile {
  const { profile: wish } = hold.grant();
  const profiles = shop.shelf.profiles();
  const named = (name: string | null | undefined) => profiles.find((each) => each.name === name);
  const profile = named(wish) ?? named(state.session?.profile) ?? profiles[0];
  if (!profile) throw new GiveUp('withdrawn', 'It has no usable engine.');
  if (wish !== null && profile.name !== wish)
    reporter.note(`${shop.agent()} has no profile ${wish}, so it uses ${profile.name}.`);
  reporter.add({ type: 'started', profile: profile.name });
  return profile;
}

export async function explain({ shop }: Work, { engine }: Profile, failure: EngineFailure): Promise<GiveUp> {
  const { kind, message } = failure;
  if (kind === 'fatal') return new GiveUp('fatal', `${engine.name} failed: ${message}`);
  if (kind === 'crashed' || kind === 'no-session')
    return new GiveUp('crashed', `${engine.name} stopped short: ${message}`);
  const until = await shop.shelf.withdraw(engine, kind, failure);
  await shop.link.advertise();
  const what =
    kind === 'usage-limit'
      ? `is at its usage limit until ${resetTime(until)}`
      : 'needs its owner to sign in again';
  return new GiveUp('withdrawn', `${engine.name} on ${shop.agent()} ${what}.`);
}
