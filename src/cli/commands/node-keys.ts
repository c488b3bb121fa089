import { createKeys, keyName, MAX_KEY_BYTES } from '../../node/keys.ts';
import { readSettings } from '../../node/settings.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { secretInput } from '../input.ts';
import { table, tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

function nameOf(typed: string): string {
  try {
    return keyName(typed);
  } catch (error) {
    return wrongUsage((error as Error).message);
  }
}

export async function set(
  { home }: Context,
  typed: string,
  { file = false }: { file?: boolean },
): Promise<Answer> {
  const name = nameOf(typed);
  await createKeys(home).set(name, await secretInput(`${name}: `, MAX_KEY_BYTES), { file });
  // A new revision has a running node read the key, so that it is masked from now on.
  await changeComputer(home, () => ({}));
  const where = file ? `${home.node.keys}, which only you can read` : 'the system keychain';
  return { value: { name, place: file ? 'file' : 'keychain' }, lines: [`${name} is kept in ${where}.`] };
}

export async function list({ home }: Context): Promise<Answer> {
  const keys = await createKeys(home).list();
  const rows = keys.map(({ name, place }) => [name, place]);
  return {
    value: keys,
    lines: rows.length > 0 ? table(rows) : ['No key is set. Run: muster node key set NAME'],
  };
}

export async function remove({ home }: Context, typed: string): Promise<Answer> {
  const name = nameOf(typed);
  if (!(await createKeys(home).remove(name)))
    throw new Error(`No key named ${name} is set. See \`muster node key list\`.`);
  await changeComputer(home, () => ({}));
  const { profiles, targets } = readSettings(home);
  for (const profile of profiles.filter(({ endpoint }) => endpoint?.key === name))
    tell(`The profile ${profile.name} cannot be used until it is set again.`);
  for (const target of targets.filter(({ secrets }) => secrets.includes(name)))
    tell(
      `The target ${target.name} of #${target.channel} [${target.tag}] cannot deploy until it is set again.`,
    );
  return { value: { name }, lines: [`Removed ${name}.`] };
}
