import type { Agent, Channel } from '../../protocol/resources.ts';

/** The same as `ANYONE` in the protocol's ids, a file that would bring zod into the page. */
export const ANYONE = 'anyone';

export const SCRIPTED = 'scripted';

export interface Condition {
  tone: 'good' | 'busy' | 'warn' | 'idle';
  label: string;
}

export const isReady = ({ health, unable }: Agent): boolean => health === 'online' && unable === null;

export function conditionOf({ health, unable, load, slots }: Agent): Condition {
  if (health === 'offline') return { tone: 'idle', label: 'Offline' };
  if (health === 'not-serving') return { tone: 'warn', label: 'No longer serves this channel' };
  if (health === 'not-registering') return { tone: 'idle', label: 'No longer registers' };
  if (unable !== null) return { tone: 'warn', label: 'Cannot take work' };
  if (load > 0) return { tone: 'busy', label: `Working on ${load} of ${slots}` };
  return { tone: 'good', label: 'Online' };
}

/** Whether its account's name means this agent alone. */
export const isAlone = (agent: Agent, roster: Agent[]): boolean =>
  roster.filter(({ account }) => account === agent.account).length === 1;

/** The shortest mention that addresses this agent and no other. */
export const mentionOf = (agent: Agent, { roster }: Channel): string =>
  `@${isAlone(agent, roster) ? agent.account : agent.name}`;
