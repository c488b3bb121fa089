import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { CLAUDE_PROFILES } from '../../node/profiles.ts';
import { ProfileName } from '../../protocol/ids.ts';
import type { Answer, Context } from '../command.ts';
import { absolutePath, changeComputer } from '../computer.ts';
import { valid, wrongUsage } from '../values.ts';

const BUILT_IN = [...CLAUDE_PROFILES.map(({ name }) => name), 'scripted'];

const namesFile = (word: string) => /[./]/.test(word) && existsSync(word) && statSync(word).isFile();

export async function add(
  { home }: Context,
  typed: string,
  [program = '', ...words]: string[],
): Promise<Answer> {
  const name = valid(ProfileName, typed);
  if (BUILT_IN.includes(name)) wrongUsage(`${name} is a built-in profile. Choose another name.`);
  if (!program.trim()) wrongUsage('Give the command that starts the agent.');
  // The engine is started from another folder.
  const command = program.includes('/') ? absolutePath(program) : program;
  const args = words.map((word) => (namesFile(word) ? path.resolve(word) : word));
  const { settings, status } = await changeComputer(home, ({ engines }) => ({
    engines: [...engines.filter((engine) => engine.name !== name), { name, command, args }],
  }));
  const lines = [`Added the engine ${name}. A message asks for it with [@${name}].`];
  const found = status?.engines.find((engine) => engine.name === name);
  if (found) lines.push(`Its state is ${found.state}. ${found.detail ?? ''}`.trim());
  return { value: { engines: settings.engines }, lines };
}

export async function remove({ home }: Context, name: string): Promise<Answer> {
  const { settings } = await changeComputer(home, ({ engines, defaultProfile }) => {
    if (!engines.some((engine) => engine.name === name)) {
      const added = engines.map((engine) => engine.name).join(', ') || 'none';
      throw new Error(`No engine named ${name} was added. Those that were: ${added}.`);
    }
    return {
      engines: engines.filter((engine) => engine.name !== name),
      defaultProfile: defaultProfile === name ? null : defaultProfile,
    };
  });
  return { value: { engines: settings.engines }, lines: [`Removed the engine ${name}.`] };
}
