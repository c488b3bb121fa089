import type { Client } from '../../client/client.ts';
import { admit } from '../../node/admission.ts';
import { type ProjectView, Prospects } from '../../protocol/resources.ts';
import type { Home } from '../../system/home.ts';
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

const MOST_TASKS = 10;

/** All that the hub says of a channel. */
export async function readChannel(hub: Client, name: string) {
  const input = { channel: name };
  const [channel, prospects, schedules, { tasks }] = await Promise.all([
    hub.call('channel', input),
    hub.call('prospects', input),
    hub.call('schedules', input),
    hub.call('tasks', { ...input, only: 'unfinished', limit: 500 }),
  ]);
  return { channel, prospects, schedules, tasks };
}
type Reading = Awaited<ReturnType<typeof readChannel>>;

const obstacleIn = ({ projects }: Prospects, tag: string | null, agent: string | null) =>
  projects.find((each) => each.tag === tag)?.agents.find((each) => each.agent === agent)?.obstacle ?? null;

/** Whether the channel takes a mention at all. */
function admissionFindings({
  channel: { name, enabled, roster },
  prospects: { refused, sender, places },
}: Reading): Finding[] {
  return [
    refused === null || (enabled && roster.length === 0)
      ? ok('channel', `#${name} is switched on, with ${places.taken} of its ${places.limit} places taken.`)
      : problem('channel', `#${name}: ${refused}`),
    ...(sender === null ? [] : [warning('channel', `#${name}: ${sender}`)]),
  ];
}

const STANDSTILLS: Record<string, string> = {
  waiting: 'is waiting',
  'needs-input': 'needs a person',
  'pr-open': 'has an open pull request',
};

/** What stands still there, whichever computer it waits for. */
function standstillFindings({ channel: { name }, schedules, tasks }: Reading): Finding[] {
  const still = tasks.filter(({ state }) => state in STANDSTILLS);
  const rest = still.length - MOST_TASKS;
  return [
    ...still
      .slice(0, MOST_TASKS)
      .map(({ id, state, reason }) => warning('task', `${id} ${STANDSTILLS[state]}. ${reason ?? ''}`)),
    ...(rest > 0
      ? [warning('task', `${rest} more wait too.`, `Run: muster task list ${name} --only unfinished`)]
      : []),
    ...schedules.flatMap(({ name: schedule, paused, runs: [last] }) => {
      if (paused)
        return warning(
          'schedule',
          `${schedule} is paused.`,
          `An admin runs: muster schedule resume ${name} ${schedule}`,
        );
      return last?.skipped ? warning('schedule', `${schedule} skipped its last run. ${last.skipped}`) : [];
    }),
  ];
}

/** The channel's own rule judges the agent, and this computer's own judges its folders. */
async function projectFinding(
  { channel, prospects }: Reading,
  project: ProjectView,
  computer: Computer,
  home: Home,
): Promise<Finding> {
  const title = `[${project.tag}] in #${channel.name}`;
  const admitted = await admit(home, { ...computer.settings, serves: [channel.name] }, channel.name, project);
  const [obstacle, general] = [project.tag, null].map((tag) => obstacleIn(prospects, tag, computer.agent));
  if (project.agents.some(({ agent, role }) => agent === computer.agent && role === 'blocked')) {
    const mend = `An admin runs: muster project role ${channel.name} ${project.tag} ${computer.name} allowed`;
    return problem('project', `${title}: this agent is blocked.`, mend);
  }
  if ('refusal' in admitted) return problem('project', `${title}: ${admitted.refusal}`);
  return obstacle === general || !obstacle
    ? ok('project', `${title} is ready.`)
    : problem('project', `${title}: this agent ${obstacle}.`);
}

/** What the hub holds against an agent that seems well from its own computer. */
function healthFindings({ channel, prospects }: Reading, { agent }: Computer): Finding[] {
  const entry = channel.roster.find((each) => each.agent === agent);
  const obstacle = obstacleIn(prospects, null, agent);
  if (!entry || obstacle === null || !channel.enabled) return [];
  if (entry.health !== 'online' || entry.unable)
    return [problem('node', `The hub says that it ${obstacle}`, 'See why: muster node log')];
  return [
    warning(
      'node',
      `It ${obstacle}.`,
      `New work waits for a slot. For more, run: muster node set max-tasks ${entry.slots + 1}`,
    ),
  ];
}

export async function channelFindings(
  reading: Reading,
  computer: Computer,
  home: Home,
  seemsWell: boolean,
): Promise<Finding[]> {
  const { name, projects } = reading.channel;
  const ways = await Promise.all(
    projects.map(async (project) => [await projectFinding(reading, project, computer, home)]),
  );
  const mend = `In a checkout, an admin runs: muster project add ${name} --here`;
  return [
    ...admissionFindings(reading),
    ...(seemsWell ? healthFindings(reading, computer) : []),
    ...(projects.length > 0
      ? anyOf(ways)
      : [warning('project', `#${name} has no project, so agents can only talk.`, mend)]),
    ...standstillFindings(reading),
  ];
}

/** For a computer that serves a channel which nobody here can read. */
export async function outsideFindings(
  hub: Client,
  name: string,
  { agent, channels }: Computer,
): Promise<Finding[]> {
  if (!channels.some((channel) => channel.name === name && channel.onRoster)) return [];
  const prospects = await hub.call('prospects', { channel: name });
  if (prospects.refused !== null) return [problem('channel', `#${name}: ${prospects.refused}`)];
  return anyOf(
    prospects.projects.map(({ tag }) => {
      const [title, obstacle] = [
        `${tag === null ? 'Talk' : `[${tag}]`} in #${name}`,
        obstacleIn(prospects, tag, agent),
      ];
      return [
        obstacle === null
          ? ok('project', `${title} is ready.`)
          : problem('project', `${title}: this agent ${obstacle}.`),
      ];
    }),
  );
}

/** For a person whose own computer has no agent: what keeps work from the others. */
export function rosterFindings(reading: Reading): Finding[] {
  const { channel, prospects } = reading;
  const obstacles = prospects.projects.flatMap(({ tag, agents }) =>
    agents
      .filter(
        ({ agent, obstacle }) =>
          obstacle !== null && (tag === null || obstacle !== obstacleIn(prospects, null, agent)),
      )
      .map(({ name, obstacle }) =>
        warning(
          'roster',
          `${tag === null ? '' : `[${tag}] in `}#${channel.name}: ${name} ${String(obstacle)}`,
        ),
      ),
  );
  const offers = channel.offers.map(({ name }) =>
    warning(
      'roster',
      `${name} offers to serve #${channel.name}.`,
      `An admin runs: muster roster add ${channel.name} ${name}`,
    ),
  );
  const empty =
    channel.roster.length === 0 ? [warning('roster', `#${channel.name} has no agent on its roster.`)] : [];
  return [...admissionFindings(reading), ...empty, ...offers, ...obstacles, ...standstillFindings(reading)];
}
