import { homedir } from 'node:os';
import { repositoryId } from '../../git/url.ts';
import type { Settings } from '../../node/settings.ts';
import { checkGrant } from '../../node/workspaces/folders.ts';
import { expand, real, shellWord, within } from '../../node/workspaces/paths.ts';
import { ChannelName } from '../../protocol/ids.ts';
import { Folders } from '../../protocol/project.ts';
import type { Answer, Context } from '../command.ts';
import { absolutePath, changeComputer, placesOf } from '../computer.ts';
import { tell } from '../terminal.ts';
import { showChannels, valid, wrongUsage } from '../values.ts';

type Root = Settings['roots'][number];

/** A second grant of a folder adds its channels to the first. */
export function withRoot({ roots }: Settings, root: Root): Pick<Settings, 'roots'> {
  const same = roots.find(({ path, readOnly }) => path === root.path && readOnly === root.readOnly);
  const channels = [...new Set([...(same?.channels ?? []), ...root.channels])];
  return { roots: [...roots.filter((other) => other !== same), { ...root, channels }] };
}

export async function grant(
  { home }: Context,
  dir: string,
  { channel, readOnly = false }: { channel?: string[]; readOnly?: boolean },
): Promise<Answer> {
  if (readOnly && channel) wrongUsage('Every project may read a read-only folder, so it takes no --channel.');
  const named = channel?.map((name) => valid(ChannelName, name));
  const path = await checkGrant(absolutePath(dir), readOnly, placesOf(home));
  const { settings } = await changeComputer(home, (current) => {
    const channels = readOnly ? [] : (named ?? current.serves);
    if (!readOnly && channels.length === 0)
      throw new Error(
        'This computer serves no channel yet. Run `muster node serve CHANNEL`, or give --channel.',
      );
    return withRoot(current, { path, channels, readOnly });
  });
  const line = readOnly
    ? `Sessions of every project may read ${path}.`
    : `Granted ${path} to ${showChannels(named ?? settings.serves)}.`;
  return { value: { roots: settings.roots }, lines: [line] };
}

export async function revoke(
  { home }: Context,
  dir: string,
  { channel }: { channel?: string[] },
): Promise<Answer> {
  const typed = absolutePath(dir);
  const path = real(typed) ?? typed;
  const isTaken = (name: string) => !channel || channel.includes(name);
  const isMeant = (root: Root) =>
    (root.path === typed || root.path === path) && (!channel || root.channels.some(isTaken));
  const from = channel ? ` from ${showChannels(channel)}` : '';
  const { settings } = await changeComputer(home, ({ roots }) => {
    if (!roots.some(isMeant))
      throw new Error(
        `There is no grant of ${path} to revoke${from}. \`muster node status\` lists the grants.`,
      );
    return {
      roots: roots.flatMap((root) => {
        if (!isMeant(root)) return [root];
        const channels = root.channels.filter((name) => !isTaken(name));
        return channels.length > 0 ? [{ ...root, channels }] : [];
      }),
    };
  });
  for (const root of settings.roots)
    if (root.path !== path && within(root.path, path) && (root.readOnly || root.channels.some(isTaken)))
      tell(`It is still inside the grant of ${root.path}.`);
  return { value: { roots: settings.roots }, lines: [`Revoked ${path}${from}.`] };
}

const isUrl = (text: string) => /^[^/]*:/.test(text);

/** The same for every spelling of one path or repository. */
const identity = (from: string) => (isUrl(from) ? repositoryId(from) : expand(from, homedir()));

const repositoryUrl = (text: string) => valid(Folders.shape.repo.unwrap(), text);

export async function map({ home }: Context, typed: string, dir: string): Promise<Answer> {
  const from = isUrl(typed) ? repositoryUrl(typed) : typed.trim() || wrongUsage('Give the path to map.');
  const to = await checkGrant(absolutePath(dir), false, placesOf(home));
  const { settings } = await changeComputer(home, ({ maps }) => ({
    maps: [...maps.filter((other) => identity(other.from) !== identity(from)), { from, to }],
  }));
  if (!settings.roots.some((root) => !root.readOnly && within(root.path, to)))
    tell(`A mapping grants nothing. To grant that folder, run: muster node grant ${shellWord(to)}`);
  return { value: { maps: settings.maps }, lines: [`${from} is at ${to} on this computer.`] };
}

/** The list without what `from` names, which has to be in it. */
function without<Item>(items: Item[], nameOf: (item: Item) => string, from: string): Item[] {
  const rest = items.filter((item) => identity(nameOf(item)) !== identity(from));
  if (rest.length < items.length) return rest;
  throw new Error(`${from} is not among the folders that \`muster node status\` lists.`);
}

export async function unmap({ home }: Context, from: string): Promise<Answer> {
  const { settings } = await changeComputer(home, ({ maps }) => ({
    maps: without(maps, (other) => other.from, from),
  }));
  return { value: { maps: settings.maps }, lines: [`${from} is no longer mapped.`] };
}

export async function clone(
  { home }: Context,
  typed: string,
  { forget }: { forget?: boolean },
): Promise<Answer> {
  const url = repositoryUrl(typed);
  const { settings } = await changeComputer(home, ({ clones }) => ({
    clones: forget
      ? without(clones, String, url)
      : [...clones.filter((other) => identity(other) !== identity(url)), url],
  }));
  const line = forget
    ? `The node may no longer clone ${url}.`
    : `The node may clone ${url}, for any channel that it serves.`;
  return { value: { clones: settings.clones }, lines: [line] };
}
