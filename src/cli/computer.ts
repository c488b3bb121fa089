// Reads and changes this computer's side, whether or not its node runs.

import { homedir } from 'node:os';
import path from 'node:path';
import { HubRefusal, HubUnreachable } from '../client/client.ts';
import { enrol } from '../node/identity.ts';
import { changeSettings, readSettings, type Settings } from '../node/settings.ts';
import { type NodeStatus, readStatus } from '../node/status.ts';
import type { Places } from '../node/workspaces/grants.ts';
import { expand } from '../node/workspaces/paths.ts';
import type { Output } from '../protocol/api.ts';
import type { Home } from '../system/home.ts';
import { makePrivateFolder } from '../system/json-file.ts';
import { nodeHubOf } from './hub.ts';
import { tell } from './terminal.ts';
import { wrongUsage } from './values.ts';

export const placesOf = (home: Home): Places => ({ ownerHome: homedir(), musterHome: home.root });

export const absolutePath = (typed: string): string =>
  typed.trim() ? path.resolve(expand(typed, homedir())) : wrongUsage('Give a folder.');

export const isHubError = (error: unknown): error is Error =>
  error instanceof HubRefusal || error instanceof HubUnreachable;

/** Tells the hub of these settings. Null when this home has no agent, and an error when the hub gave no yes. */
export async function tellHub(home: Home, settings: Settings): Promise<Output<'enrol'> | Error | null> {
  try {
    const hub = nodeHubOf(home);
    return hub && (await enrol(hub, home, settings));
  } catch (error) {
    if (isHubError(error)) return error;
    throw error;
  }
}

export const mayNotServe = (account: string, channel: string): string =>
  `There is no #${channel}, or neither @${account} nor its owner is in it.\n` +
  `An admin of it can run: muster invite ${account} --machine --channel ${channel}`;

/** The settings without their bookkeeping. */
export const chosenSettings = ({
  format: _format,
  revision: _revision,
  answers: _answers,
  ...chosen
}: Settings) => chosen;

const advertised = ({ name, driverId, serves }: Settings) => JSON.stringify([name, driverId, serves]);

/** Changes the settings, and returns once the node and the hub have them, so the next command sees them. */
export async function changeComputer(
  home: Home,
  change: (settings: Settings) => Partial<Settings>,
): Promise<{ settings: Settings; status: NodeStatus | null }> {
  let before = '';
  const settings = await changeSettings(home, (current) => {
    before = advertised(current);
    return change(current);
  });
  const status = await readStatus(home, settings.revision);
  if (status && status.settingsRevision < settings.revision)
    tell('The change is saved, but the running node has not taken it yet. See `muster node log`.');
  if (!status?.connected && advertised(settings) !== before) {
    const told = await tellHub(home, settings);
    if (told instanceof Error)
      tell(`The change is saved, and the hub gets it when the node connects. ${told.message}`);
  }
  return { settings, status };
}

export interface Computer extends Omit<NodeStatus, 'settingsRevision' | 'at'> {
  running: boolean;
  settings: Settings;
}

export async function readComputer(home: Home, { allTools = false } = {}): Promise<Computer> {
  makePrivateFolder(home.root);
  const settings = readSettings(home);
  const status = await readStatus(home, settings.revision);
  const told = status?.connected ? null : await tellHub(home, settings);
  const enrolled = told instanceof Error ? null : told;
  const known = enrolled && {
    agent: enrolled.agent,
    name: enrolled.name,
    channels: enrolled.channels.map((channel) => ({ ...channel, projects: [] })),
  };
  if (status) return { ...status, ...known, running: true, settings };
  if (process.stderr.isTTY) tell('Trying the sandbox and the engines…');
  const { surveyComputer } = await import('../node/survey.ts');
  const stopped = {
    running: false,
    connected: false,
    trouble: null,
    agent: null,
    name: null,
    channels: [],
    tasks: [],
    approvals: [],
  };
  return { ...stopped, ...(await surveyComputer(home, settings, allTools)), ...known, settings };
}
