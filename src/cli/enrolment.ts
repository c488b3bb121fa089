// What `join` and `node enrol` have in common.

import { readSettings, Settings } from '../node/settings.ts';
import type { Home } from '../system/home.ts';
import type { Answer } from './command.ts';
import { changeComputer } from './computer.ts';
import { examine } from './doctor/examine.ts';
import { findingLines } from './doctor/finding.ts';
import { confirm } from './input.ts';
import { section, tell } from './terminal.ts';
import { showChannels, valid } from './values.ts';

const CHECKPOINTS =
  'While a session works here, its changes are copied to the hub, so that another computer can go on from them. ' +
  'To switch that off: muster node set checkpoints off';

export interface EnrolOptions {
  name?: string;
  driverId?: string;
  serve?: boolean;
}

export const chosenIn = ({ name, driverId }: EnrolOptions): Partial<Settings> => ({
  ...(name !== undefined && { name: valid(Settings.shape.name, name) }),
  ...(driverId !== undefined && { driverId: valid(Settings.shape.driverId, driverId) }),
});

/** Switches on the node of a home that has its sign-in, and says what is still missing. */
export async function enrolComputer(
  home: Home,
  account: string,
  channels: string[],
  chosen: Partial<Settings>,
  serve?: boolean,
): Promise<Answer> {
  tell(
    readSettings(home).checkpoints
      ? CHECKPOINTS
      : "Checkpoints are off, so no running session's changes are copied to the hub.",
  );
  const question = `Let the members of ${showChannels(channels)} give this computer work?`;
  // The options are saved before the question, which may be answered with Ctrl-C.
  const offer = (names: string[]) =>
    changeComputer(home, ({ serves }) => ({
      ...chosen,
      enabled: true,
      serves: [...new Set([...serves, ...names])],
    }));
  await offer(serve ? channels : []);
  if (!serve && channels.length > 0 && (await confirm(question))) await offer(channels);

  const { computer, findings } = await examine(home);
  const missing = findings.filter(
    ({ step, state }) => state !== 'ok' && step !== 'task' && step !== 'schedule',
  );
  const who = computer.name ? `@${computer.name} (${computer.agent})` : `an agent of @${account}`;
  return {
    value: { account, agent: computer.agent, name: computer.name, missing },
    lines: [
      `This computer is ${who}.`,
      ...(missing.length > 0 ? section('Still missing', findingLines(missing)) : ['Nothing is missing.']),
    ],
  };
}
