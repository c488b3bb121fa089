import { resolveFolders } from '../../node/workspaces/folders.ts';
import type { Places } from '../../node/workspaces/grants.ts';
import type { Agent, Channel, ProjectView } from '../../protocol/resources.ts';
import { type Computer, mayNotServe } from '../computer.ts';
import { anyOf, type Finding, ok, problem, warning } from './finding.ts';

/** Both halves of the agreement between this computer and a channel. */
export function agreementFindings(name: string, computer: Computer, account: string): Finding[] {
  if (!computer.settings.serves.includes(name))
    return [problem('serving', `This computer does not serve #${name}.`, `Run: muster node serve ${name}`)];
  const accepted = computer.channels.find((channel) => channel.name === name);
  if (!accepted) return [problem('serving', mayNotServe(account, name))];
  const mend = `An admin of #${name} runs: muster roster add ${name} ${computer.name}`;
  return [
    ok('serving', `This computer serves #${name}.`),
    accepted.onRoster
      ? ok('roster', `It is on the roster of #${name}.`)
      : problem('roster', `It is not on the roster of #${name}: waiting for an admin.`, mend),
  ];
}

/** What the hub holds against an agent that seems well from its own computer. */
function healthFindings(entry: Agent): Finding[] {
  if (entry.unable) return [problem('node', entry.unable)];
  if (entry.health === 'offline')
    return [problem('node', 'The hub has it as offline.', 'See why: muster node log')];
  if (entry.load < entry.slots) return [];
  const mend = `New work waits for one. For more, run: muster node set max-tasks ${entry.slots + 1}`;
  return [warning('node', `All of its slots are in use: ${entry.load} of ${entry.slots}.`, mend)];
}

async function projectFinding(
  channel: Channel,
  project: ProjectView,
  computer: Computer,
  places: Places,
): Promise<Finding> {
  const title = `[${project.tag}] in #${channel.name}`;
  if (project.agents.some(({ agent, role }) => agent === computer.agent && role === 'blocked')) {
    const mend = `An admin runs: muster project role ${channel.name} ${project.tag} ${computer.name} allowed`;
    return problem('project', `${title}: this agent is blocked.`, mend);
  }
  const folders = await resolveFolders(project, channel.name, computer.settings, places);
  if (!folders.usable) return problem('project', `${title}: ${folders.reason}`);
  const tools = channel.roster.find(({ agent }) => agent === computer.agent)?.tools ?? [];
  const lacking = project.needs.filter((tool) => !tools.includes(tool));
  return lacking.length > 0
    ? problem('project', `${title} needs ${lacking.join(', ')}, which this computer does not offer.`)
    : ok('project', `${title} is ready.`);
}

export async function channelFindings(
  channel: Channel,
  computer: Computer,
  places: Places,
  seemsWell: boolean,
): Promise<Finding[]> {
  const { name, enabled, roster, projects } = channel;
  const entry = roster.find(({ agent }) => agent === computer.agent);
  const ways = await Promise.all(
    projects.map(async (project) => [await projectFinding(channel, project, computer, places)]),
  );
  const mend = `In a checkout, an admin runs: muster project add ${name} --here`;
  return [
    enabled
      ? ok('channel', `#${name} is switched on.`)
      : problem(
          'channel',
          `#${name} is switched off.`,
          `An admin runs: muster channel set ${name} enabled on`,
        ),
    ...(entry && seemsWell ? healthFindings(entry) : []),
    ...(projects.length > 0
      ? anyOf(ways)
      : [warning('project', `#${name} has no project, so agents can only talk.`, mend)]),
  ];
}
