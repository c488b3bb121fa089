// Which profile a session gets, and what its engine's failure means for the work.

import type { EngineFailure } from '../protocol/session.ts';
import { obstacleOf } from './engine-shelf.ts';
import type { Profile } from './profiles.ts';
import { GiveUp, type Work } from './work.ts';

export function chooseProfile({ shop, hold, state, reporter }: Work): Profile {
  const { profile: wish } = hold.grant();
  const all = shop.shelf.profiles({ withdrawn: true });
  const named = (name: string | null | undefined) => all.find((each) => each.name === name);
  const choices = [named(wish), named(state.session?.profile), ...all].filter((each) => each !== undefined);
  const [first] = choices;
  const profile = choices.find(({ obstacle }) => obstacle === undefined);
  if (!first || !profile) throw new GiveUp('withdrawn', 'It has no usable engine.');
  if (wish !== null && first.name !== wish)
    reporter.note(`${shop.agent()} has no profile ${wish}, so it uses ${profile.name}.`);
  else if (first !== profile)
    reporter.note(`${shop.agent()} uses ${profile.name}, because ${first.name} ${first.obstacle}.`);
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
  const what = obstacleOf({ kind, until });
  shop.log(null, `${engine.name} ${what}. ${message}`);
  return new GiveUp('withdrawn', `${engine.name} on ${shop.agent()} ${what}.`);
}
