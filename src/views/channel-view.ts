import { type ChannelContext, rosterOf } from '../machines/channel-context.ts';
import { askOf, placesTaken, standingOf, whyNotSender, whyRefused } from '../machines/channel-work.ts';
import { WHOLE_ROSTER } from '../machines/listing.ts';
import type { AgentStatus } from '../protocol/advert.ts';
import type { Snapshot } from '../protocol/chart.ts';
import { LIMITS, SECOND } from '../protocol/limits.ts';
import { type Project, USUAL_ROLE } from '../protocol/project.ts';
import type { Prose } from '../protocol/prose.ts';
import { Account, type Agent, type Channel, type MemberRole, type Prospects } from '../protocol/resources.ts';
import { nameOf } from '../rules/eligibility.ts';
import { type Reader, stateOf } from './card-view.ts';
import { isIn } from './snapshots.ts';
import type { Views } from './views.ts';

const healthOf = ({ serves, presence }: AgentStatus): Agent['health'] =>
  serves ? (presence === 'gone' ? 'not-registering' : presence) : 'not-serving';

/** Held work that only waits takes no slot. */
const loadOf = (agent: string, views: Views): number =>
  views.leasesOf(agent).filter((address) => {
    const part = views.snapshots.part(address);
    return part && ['planning', 'working'].includes(stateOf(part)) && !part.context.lease.resting;
  }).length;

export async function showChannel(
  channel: Snapshot<ChannelContext>,
  viewer: { role: MemberRole; readsInstructions: boolean; readsSecrets: boolean },
  views: Views,
  reader: Reader,
): Promise<Channel> {
  const { name, instruction, leaseTerm, budget, taskCap, notify, notifyTarget, agents, projects } =
    channel.context;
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
      load: loadOf(id, views),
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
    budget,
    taskCap,
    notify,
    notifyUrl:
      notifyTarget && viewer.readsSecrets
        ? { ...notifyTarget, problem: views.notificationProblem(name) }
        : null,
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

/** Asks the rules that admit a mention and choose its candidates, and adds what each node has said of itself. */
export function showProspects(
  channel: Snapshot<ChannelContext>,
  asker: Account,
  views: Views,
  at: number,
): Prospects {
  const { context } = channel;
  const on = isIn(channel, 'on');
  const mention = {
    author: null,
    byMachine: false,
    addressed: WHOLE_ROSTER,
    project: null,
    spent: views.spentOn(context.name, at),
    at,
  };
  const ownObstacle = ({ id, folders, slots }: AgentStatus, tag: string | null) => {
    const problem = new Map(Object.entries(folders)).get(tag ?? '');
    if (problem) return `cannot work on it: ${problem}`;
    return loadOf(id, views) < slots ? null : `is at its limit of ${slots} at once`;
  };
  const agentsFor = (project: Project | undefined) => {
    const ask = askOf(project, { addressed: WHOLE_ROSTER, profile: null });
    const { candidates } = standingOf(context, { id: '', revision: 0, place: 'none', ask }, on);
    return rosterOf(context).map((agent) => ({
      agent: agent.id,
      name: nameOf(agent),
      obstacle:
        candidates.find((each) => each.agent === agent.id)?.obstacle ?? ownObstacle(agent, ask.project),
    }));
  };
  return {
    refused: whyRefused(context, mention, on),
    sender: whyNotSender(context, { author: asker.owner ?? asker.handle, byMachine: false }),
    places: { taken: placesTaken(context), limit: LIMITS.places },
    projects: [undefined, ...context.projects].map((project) => ({
      tag: project?.tag ?? null,
      agents: agentsFor(project),
    })),
  };
}
