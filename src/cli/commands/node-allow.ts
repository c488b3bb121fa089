import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { admit } from '../../node/admission.ts';
import { createKeys } from '../../node/keys.ts';
import type { Allowance, ProjectName } from '../../node/reach-settings.ts';
import {
  allowanceOf,
  checkFile,
  readHost,
  readVariable,
  withAllowed,
  withoutAllowed,
} from '../../node/reach/allowances.ts';
import { readSettings } from '../../node/settings.ts';
import { expand, real, within } from '../../node/workspaces/paths.ts';
import { ChannelName, ProjectTag } from '../../protocol/ids.ts';
import type { ProjectSetup } from '../../protocol/project.ts';
import type { Home } from '../../system/home.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer, placesOf } from '../computer.ts';
import { findProjectIfOnline, showProject } from '../project-lookup.ts';
import { allowanceRows } from '../show/allowances.ts';
import { table, tell } from '../terminal.ts';
import { valid, wrongUsage } from '../values.ts';

type Things = Partial<Record<'host' | 'env' | 'file' | 'mcp', string[]>>;

const namesAny = ({ host, env, file, mcp }: Things) => Boolean(host ?? env ?? file ?? mcp);

function readThings({ host = [], env = [], mcp = [] }: Things) {
  try {
    return { hosts: host.map(readHost), env: env.map(readVariable), mcp };
  } catch (error) {
    return wrongUsage((error as Error).message);
  }
}

function shown(allowances: Allowance[], nothing: string): Answer {
  const rows = allowanceRows(allowances);
  return { value: allowances, lines: rows.length > 0 ? table(rows) : [nothing] };
}

/** A relative path is looked for here, then in the project's folder, then at the top of its checkout. */
async function fileOf(home: Home, name: ProjectName, project: ProjectSetup | null, typed: string) {
  const file = expand(typed, homedir());
  if (!project) return checkFile(path.resolve(file), placesOf(home));
  const admitted = await admit(home, readSettings(home), name.channel, { ...project, needs: [] });
  if ('refusal' in admitted)
    throw new Error(`This computer cannot work on [${name.tag}]. ${admitted.refusal}`);
  const roots = admitted.folders?.repositories.filter(({ cloned }) => !cloned).map(({ root }) => root) ?? [];
  if (roots.length === 0)
    throw new Error(`[${name.tag}] has no checkout on this computer to take a file from.`);
  const isInside = (each: string) => roots.some((root) => within(root, real(path.dirname(each)) ?? each));
  const meant = [process.cwd(), admitted.folders?.cwd ?? '', ...roots]
    .map((dir) => path.resolve(dir, file))
    .filter(isInside);
  const found = meant.find((each) => existsSync(each)) ?? meant[0];
  if (!found) throw new Error(`${typed} is not in the checkout of [${name.tag}], ${roots.join(' or ')}.`);
  return checkFile(found, placesOf(home));
}

export async function allow(
  { home }: Context,
  channel: string | undefined,
  tag: string | undefined,
  things: Things,
): Promise<Answer> {
  if (!namesAny(things)) {
    const meant = (each: Allowance) =>
      (channel ?? each.channel) === each.channel && (tag ?? each.tag) === each.tag;
    return shown(readSettings(home).allowances.filter(meant), 'Nothing more is allowed.');
  }
  if (!tag) wrongUsage('Give the channel and the project: muster node allow CHANNEL TAG');
  const name = { channel: valid(ChannelName, channel), tag: valid(ProjectTag, tag) };
  const more = readThings(things);
  const project = await findProjectIfOnline(home, name);
  const files = await Promise.all((things.file ?? []).map((typed) => fileOf(home, name, project, typed)));
  const { settings } = await changeComputer(home, (current) =>
    withAllowed(current, name, { ...more, files }),
  );
  const keys = await createKeys(home).list();
  for (const variable of more.env.filter((each) => !keys.some((key) => key.name === each)))
    tell(
      `${variable} comes from the environment that the node was started in. Or run: muster node key set ${variable}`,
    );
  tell(`Whoever can ask for work in ${showProject(name)} can use these, and read the values.`);
  return shown([allowanceOf(settings, name)], '');
}

export async function disallow(
  { home }: Context,
  channel: string,
  tag: string,
  things: Things,
): Promise<Answer> {
  const name = { channel, tag };
  const { settings } = await changeComputer(home, (current) => {
    const had = allowanceOf(current, name).files;
    // The file itself may be gone by now.
    const files = (things.file ?? []).flatMap((typed) => {
      const file = expand(typed, homedir());
      const here = real(file) ?? path.resolve(file);
      const ending = had.filter((each) => each.endsWith(`/${file}`));
      return had.includes(here) || ending.length === 0 ? here : ending;
    });
    return withoutAllowed(current, name, namesAny(things) ? { ...readThings(things), files } : undefined);
  });
  tell('A session that is running keeps what it has until its turn ends.');
  return shown([allowanceOf(settings, name)], `Nothing more is allowed to ${showProject(name)}.`);
}
