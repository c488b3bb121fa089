import { readActivity } from '../../node/activity-log.ts';
import { driverIdOf } from '../../node/identity.ts';
import { listProfiles } from '../../node/profiles.ts';
import type { Settings } from '../../node/settings.ts';
import { readSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { chosenSettings, type Computer, readComputer } from '../computer.ts';
import { showProject } from '../project-lookup.ts';
import { allowanceRows } from '../show/allowances.ts';
import { targetRows } from '../show/targets.ts';
import { facts, type Line, localTime, section, type Span, styled, table } from '../terminal.ts';
import { showChannels, showSize, showSwitch } from '../values.ts';
import { approvalLines } from './node-approvals.ts';

function stateOf({ running, connected, settings }: Computer): Span {
  if (!settings.enabled) return styled('yellow', 'switched off');
  if (!running) return styled('yellow', 'not running');
  return connected ? styled('green', 'online') : styled('yellow', 'running, but not connected');
}

/** Every served channel. `onRoster` is null where the hub has not said. */
export const channelsOf = ({ settings, channels }: Pick<Computer, 'settings' | 'channels'>) =>
  settings.serves.map(
    (name) => channels.find((channel) => channel.name === name) ?? { name, onRoster: null, projects: [] },
  );

function channelLines(computer: Computer): Line[] {
  const rows = channelsOf(computer).map(({ name, onRoster, projects }) => {
    const half = onRoster ? 'on the roster' : onRoster === null ? 'served' : 'waiting for an admin';
    const folders = projects.map(({ tag, problem }) => `[${tag}] ${problem ?? 'ready'}`);
    return [`#${name}`, [half, ...folders].join('\n')];
  });
  return rows.length > 0 ? table(rows, '  ') : ['  None. Run: muster node serve CHANNEL'];
}

const folderRows = ({ roots, maps, clones }: Settings): string[][] => [
  ...roots.map((root) => [
    root.path,
    root.readOnly ? 'read-only, every project' : showChannels(root.channels),
  ]),
  ...maps.map(({ from, to }) => [from, `is at ${to}`]),
  ...clones.map((url) => [url, 'may be cloned']),
];

/** Those that can be used, and those that the owner has switched off. The engines say why others cannot. */
const profileRows = ({ settings, profiles }: Computer): string[][] =>
  listProfiles(settings)
    .filter(({ name, on }) => !on || profiles.includes(name))
    .map(({ name, on, engine, model, effort }) => [
      name === profiles[0] ? `${name} (default)` : name,
      showSwitch(on),
      [engine, model, effort].filter(Boolean).join(' '),
    ]);

const toolRows = ({ settings, tools }: Computer): string[][] =>
  tools.map(({ name, on, detail }) => [
    name,
    name === 'docker' && on ? `on for ${settings.docker.map(showProject).join(', ')}` : showSwitch(on),
    detail ?? '',
  ]);

export async function status({ home }: Context): Promise<Answer> {
  const computer = await readComputer(home, { allTools: true });
  const { agent, name, running, connected, sandbox, engines, profiles, tasks, warnings, settings } = computer;
  const signIn = readSignIn(home);
  const driverId = driverIdOf(home, settings);
  const value = {
    agent,
    name,
    account: signIn?.node?.account ?? null,
    displayName: settings.name,
    driverId,
    hub: signIn?.url ?? null,
    enabled: settings.enabled,
    running,
    connected,
    sandbox,
    engines,
    profiles,
    channels: channelsOf(computer),
    tasks,
    approvals: computer.approvals,
    tools: computer.tools,
    warnings,
    settings: chosenSettings(settings),
  };
  const unknown = signIn?.node ? `of @${signIn.node.account}` : 'none yet: see `muster doctor`';
  const engineRows = engines.map(({ name: engine, state, detail }) => [
    engine,
    styled(state === 'ready' ? 'green' : 'yellow', state),
    detail ?? '',
  ]);
  const lines = [
    ...facts([
      ['agent', agent ? `@${name} (${agent})` : unknown],
      ['name', settings.name],
      ['driver ID', driverId],
      ['hub', value.hub],
      ['node', stateOf(computer)],
      ['tasks', [`${tasks.length} of ${settings.maxTasks}`, ...tasks].join('\n')],
      ['ask first', settings.ask],
      ['follow-ups', settings.followUps],
      ['notifications', settings.notifications],
      ['pull requests', settings.pullRequests],
      ['disk quota', showSize(settings.diskQuotaGib)],
      [
        'sandbox',
        sandbox.holds ? styled('green', 'holds') : styled('red', `${sandbox.cause}\n${sandbox.mend}`),
      ],
    ]),
    ...section('Waiting for your yes', approvalLines(computer.approvals, '  ')),
    ...section('Engines', table(engineRows, '  ')),
    ...section('Profiles', table(profileRows(computer), '  ')),
    ...section('Tools', table(toolRows(computer), '  ')),
    ...section('Channels', channelLines(computer)),
    ...section('Folders', table(folderRows(settings), '  ')),
    ...section('Allowances', table(allowanceRows(settings.allowances), '  ')),
    ...section('Deploy targets', table(targetRows(settings.targets), '  ')),
    ...section(
      'Warnings',
      warnings.map((warning) => ['  ', styled('red', warning)]),
    ),
  ];
  return { value, lines };
}

export async function log({ home }: Context, { limit = Infinity }: { limit?: number }): Promise<Answer> {
  const entries = readActivity(home).slice(-limit);
  const rows = entries.map(({ at, task, text }) => [styled('dim', localTime(at)), task ?? '', text]);
  return {
    value: entries,
    lines: rows.length > 0 ? table(rows) : ['Nothing has happened on this computer yet.'],
  };
}
