import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import * as changes from '../../node/engine-changes.ts';
import type { EngineSettings } from '../../node/engine-settings.ts';
import type { NodeStatus } from '../../node/status.ts';
import type { Home } from '../../system/home.ts';
import type { Answer, Context } from '../command.ts';
import { absolutePath, changeComputer } from '../computer.ts';
import { confirm } from '../input.ts';
import { tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

export const change = (home: Home, how: (settings: EngineSettings) => Partial<EngineSettings>) =>
  changeComputer(home, how).catch((error: unknown) => {
    if (error instanceof changes.InvalidChoice) wrongUsage(error.message);
    throw error;
  });

/** A line about an engine, if a node runs. */
export function stateOf(status: NodeStatus | null, name: string): string[] {
  const found = status?.engines.find((engine) => engine.name === name);
  return found ? [`Its state is ${found.state}. ${found.detail ?? ''}`.trim()] : [];
}

const namesFile = (word: string) => /[./]/.test(word) && existsSync(word) && statSync(word).isFile();

export async function add(
  { home }: Context,
  name: string,
  [program = '', ...words]: string[],
): Promise<Answer> {
  // The engine is started from another folder.
  const command = program.includes('/') ? absolutePath(program) : program;
  const args = words.map((word) => (namesFile(word) ? path.resolve(word) : word));
  const { settings, status } = await change(home, changes.addEngine({ name, command, args }));
  return {
    value: { engines: settings.engines },
    lines: [`Added the engine ${name}. A message asks for it with [@${name}].`, ...stateOf(status, name)],
  };
}

export async function remove({ home }: Context, name: string): Promise<Answer> {
  const { settings } = await change(home, changes.removeEngine(name));
  return { value: { engines: settings.engines }, lines: [`Removed the engine ${name}.`] };
}

export async function expose({ home }: Context, name: string): Promise<Answer> {
  tell(
    `Where a sign-in of ${name} cannot be hidden, its sessions will be able to read it and send it anywhere.`,
    'So will anyone who can give this computer a task.',
  );
  if ((await confirm('Accept that?')) === false) throw new Error('Nothing was changed.');
  const { settings, status } = await change(home, changes.exposeSignIn(name, true));
  return {
    value: { exposed: settings.exposed },
    lines: [`${name} may use a sign-in that cannot be hidden.`, ...stateOf(status, name)],
  };
}

export async function hide({ home }: Context, name: string): Promise<Answer> {
  const { settings, status } = await change(home, changes.exposeSignIn(name, false));
  return {
    value: { exposed: settings.exposed },
    lines: [`New sessions of ${name} use only a sign-in that they cannot read.`, ...stateOf(status, name)],
  };
}
