import type { Engine } from '../engines/engine.ts';
import type { EngineSettings, OwnProfile } from './engine-settings.ts';

export interface Profile {
  name: string;
  engine: Engine;
  model?: string;
  effort?: string;
  /** Why it cannot be used for now, as the end of a sentence about it. */
  obstacle?: string;
}

/** Named alike on every computer. */
const BUILT_IN: readonly OwnProfile[] = [
  { name: 'claude', engine: 'claude' },
  { name: 'opus', engine: 'claude', model: 'opus' },
  { name: 'opus-max', engine: 'claude', model: 'opus', effort: 'max' },
  { name: 'codex', engine: 'codex' },
  { name: 'gemini', engine: 'gemini' },
  { name: 'opencode', engine: 'opencode' },
];

export const isBuiltIn = (name: string): boolean =>
  name === 'scripted' || BUILT_IN.some((profile) => profile.name === name);

export type ListedProfile = OwnProfile & { on: boolean };

/** All of this computer's profiles, in the order in which they stand in for each other: the default first. */
export function listProfiles(settings: EngineSettings): ListedProfile[] {
  const { engines, scripted, profiles, profilesOff, defaultProfile } = settings;
  const namesakes = [...engines.map(({ name }) => name), ...(scripted ? ['scripted'] : [])];
  const rank = ({ name }: OwnProfile) => (name === defaultProfile ? 0 : name === 'scripted' ? 2 : 1);
  return [...BUILT_IN, ...namesakes.map((name) => ({ name, engine: name })), ...profiles]
    .map((profile) => ({ ...profile, on: !profilesOff.includes(profile.name) }))
    .sort((a, b) => rank(a) - rank(b));
}
