import { type ChannelContext, rosterOf } from '../machines/channel-context.ts';
import type { AgentStatus } from '../protocol/advert.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { SECOND } from '../protocol/limits.ts';
import { USUAL_ROLE } from '../protocol/project.ts';
import type { Prose } from '../protocol/prose.ts';
import type { Agent, Channel, MemberRole } from '../protocol/resources.ts';
import { nameOf } from '../rules/eligibility.ts';
import { isIn } from './snapshots.ts';
import type { Reader } from './card-view.ts';
import type { Views } from './views.ts';

const healthOf = ({ serves, presence }: AgentStatus): Agent['health'] =>
  serves ? (presence === 'gone' ? 'not-registering' : presence) : 'not-serving';

export async function showChannel(
  channel: Snapshot<ChannelContext>,
  viewer: { role: MemberRole; readsInstructions: boolean },
  views: Views,
  reader: Reader,
): Promise<Channel> {
  const { name, instruction, leaseTerm, notify, agents, projects } = channel.context;
  const roster = rosterOf(channel.context);
  const confidential = async (prose: Prose) => (viewer.readsInstructions ? reader.text(prose) : null);
  const showAgent = (agent: AgentStatus): Agent => {
    const { id, account, displayName, unable, slots, profiles, tools } = agent;
    const health = healthOf(agent);
    return {
      agent: id,
      account,
      name: nameOf(agent),
      displayName,
      health,
      unable,
      load: views.load(id),
      slots,
      profiles,
      tools,
    };
  };

  return {
    name,
    role: viewer.role,
    enabled: isIn(channel, 'on'),
    instruction: await confidential(instruction),
    leaseSeconds: leaseTerm / SECOND,
    notify,
    members: views.members(name),
    roster: roster.map(showAgent),
    offers: agents.filter((agent) => agent.serves && !roster.includes(agent)).map(showAgent),
    projects: await Promise.all(
      projects.map(async ({ roles, prefix, suffix, ...project }) => ({
        ...project,
        prefix: await confidential(prefix),
        suffix: await confidential(suffix),
        agents: roster.map((agent) => ({
          agent: agent.id,
          name: nameOf(agent),
          ...(roles[agent.id] ?? USUAL_ROLE),
          targets: agent.targets.filter(({ tag }) => tag === project.tag).map((target) => target.name),
          folderProblem: new Map(Object.entries(agent.folders)).get(project.tag) ?? null,
        })),
      })),
    ),
  };
}
