import { resolveFolders } from '../../node/workspaces/folders.ts';
import type { Places } from '../../node/workspaces/grants.ts';
import type { Channel, ProjectView } from '../../protocol/resources.ts';
import type { Computer } from '../computer.ts';
import { anyOf, type Finding, isClear, ok, problem, warning } from './finding.ts';

export const servingFinding = (name: string, { settings }: Computer): Finding =>
  settings.serves.includes(name)
    ? ok('serving', `This computer serves #${name}.`)
    : problem('serving', `This computer does not serve #${name}.`, `Run: muster node serve ${name}`);

function rosterFindings({ name, roster }: Channel, computer: Computer, canWork: boolean): Finding[] {
  const entry = roster.find(({ agent }) => agent === computer.agent);
  if (!entry) {
    const mend = `An admin of #${name} runs: muster roster add ${name} ${computer.name}`;
    return [problem('roster', `It is not on the roster of #${name}: waiting for an admin.`, mend)];
  }
  const found = [ok('roster', `It is on the roster of #${name}.`)];
  if (!canWork) return found;
  // All seems well from here, so what the hub still holds against it is news.
  if (entry.unable) return [...found, problem('node', entry.unable)];
  if (entry.health === 'offline')
    return [...found, problem('node', 'The hub has it as offline.', 'See why: muster node log')];
  if (entry.load < entry.slots) return found;
  const mend = `New work waits for one. For more, run: muster node set max-tasks ${entry.slots + 1}`;
  return [...found, warning('node', `All of its slots are in use: ${entry.load} of ${entry.slots}.`, mend)];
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

/** `earlier` holds what was found about the computer itself. */
export async function channelFindings(
  channel: Channel,
  computer: Computer,
  places: Places,
  earlier: Finding[],
): Promise<Finding[]> {
  const { name, enabled, projects } = channel;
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
    servingFinding(name, computer),
    ...rosterFindings(channel, computer, isClear(earlier)),
    ...(projects.length > 0
      ? anyOf(ways)
      : [warning('project', `#${name} has no project, so agents can only talk.`, mend)]),
  ];
}
