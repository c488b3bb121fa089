import type { AgentStatus, Candidate } from '../protocol/advert.ts';
import type { Ask } from '../protocol/events.ts';
import type { Role } from '../protocol/project.ts';
import { addresses } from './intent.ts';

export const nameOf = (agent: { account: string; name: string }): string => `${agent.account}/${agent.name}`;

export const isAddressed = (agent: AgentStatus, { addressed }: Pick<Ask, 'addressed'>): boolean =>
  addressed.some((mention) => addresses(mention, nameOf(agent)));

const mayDeploy = (agent: AgentStatus, { project, deploy }: Ask, role: Role): boolean =>
  role.deploy && agent.targets.some(({ tag, name }) => tag === project && name === deploy?.target);

/**
 * What the channel makes of an agent on its roster: null if the work is not for it at all. Folders and slots
 * are not judged here. They are the node's own, and it declines an offer with the reason.
 */
export function candidateOf(agent: AgentStatus, ask: Ask, role: Role, channelOn: boolean): Candidate | null {
  if (ask.excluded.includes(agent.id) || (ask.deploy && !mayDeploy(agent, ask, role))) return null;
  const bar = !agent.serves
    ? 'no longer serves this channel'
    : role.role === 'blocked'
      ? 'is blocked in this project'
      : null;
  const lacking = ask.needs.filter((tool) => !agent.tools.includes(tool));
  const obstacles = [
    bar,
    agent.presence === 'online' ? null : 'is offline',
    // A deploy needs no engine.
    agent.unable && !ask.deploy ? `cannot work: ${agent.unable}` : null,
    lacking.length > 0 ? `lacks ${lacking.join(', ')}` : null,
    channelOn ? null : 'waits for this channel to be switched on',
  ];
  const hasProfile = ask.profile === null || agent.profiles.includes(ask.profile);
  return {
    agent: agent.id,
    name: nameOf(agent),
    rank: [ask.deploy?.asker === agent.id, role.role === 'preferred', hasProfile, true].indexOf(true),
    obstacle: obstacles.find((obstacle) => obstacle !== null)?.slice(0, 2000) ?? null,
    barred: bar !== null,
    equipped: lacking.length === 0,
  };
}
