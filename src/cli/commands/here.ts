// `--here`: a project made of the current folder.

import path from 'node:path';
import { describeCheckout } from '../../git/checkout.ts';
import { readSettings, type Settings } from '../../node/settings.ts';
import { checkGrant, resolveFolders } from '../../node/workspaces/folders.ts';
import { within } from '../../node/workspaces/paths.ts';
import { Folders } from '../../protocol/project.ts';
import type { Home } from '../../system/home.ts';
import { readSignIn } from '../../system/sign-in.ts';
import { absolutePath, changeComputer, placesOf } from '../computer.ts';
import { withRoot } from './node-folders.ts';
import type { Fields } from './project.ts';

export interface Here {
  /** The folder's name as a tag, if it has letters or digits to make one. */
  tag: string | undefined;
  fields: Fields;
  /** Grants the folders on this computer first, so that its node never sees the project without them. */
  grant(save: () => Promise<unknown>): Promise<{ lines: string[]; agent: string | null }>;
}

export const tagOf = (folder: string): string | undefined =>
  folder
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .replace(/[^a-z0-9_]+/g, '-')
    .slice(0, 32)
    .match(/[a-z0-9](.*[a-z0-9])?/)?.[0];

/** Changes nothing, and throws if this computer could not work on the project once it is granted. */
export async function lookHere(home: Home, channel: string, given: Fields): Promise<Here> {
  const places = placesOf(home);
  const locate = (dirs: string[]) =>
    Promise.all(dirs.map((dir) => checkGrant(absolutePath(dir), false, places)));
  const dirs = await locate(given.dirs ?? ['.']);
  const readDirs = await locate(given.readDirs ?? []);
  const found = await describeCheckout(process.cwd());
  // A home that is kept in git does not make every folder in it a checkout.
  const checkout = found && !within(found.root, places.ownerHome) ? found : null;
  const repo = Folders.shape.repo.safeParse(checkout?.remote).data ?? null;
  const name = (dir: string) =>
    repo && checkout && within(checkout.root, dir) ? path.relative(checkout.root, dir) || '.' : dir;
  const base = given.base === undefined ? (checkout?.base ?? null) : given.base;
  const folders = { dirs: dirs.map(name), readDirs: readDirs.map(name), repo, base };

  const granted = [...new Set([...dirs, ...readDirs])];
  const withGrants = (settings: Settings): Settings =>
    granted.reduce(
      (next, dir) => ({ ...next, ...withRoot(next, { path: dir, channels: [channel], readOnly: false }) }),
      settings,
    );
  const trial = await resolveFolders(folders, channel, withGrants(readSettings(home)), places);
  if (!trial.usable)
    throw new Error(`${trial.reason}\nRun this in the checkout that the agents should work on.`);

  return {
    tag: tagOf(path.basename(process.cwd())),
    fields: { ...given, ...folders, readDirs: given.readDirs && folders.readDirs },
    async grant(save) {
      const { roots } = readSettings(home);
      const { settings, status } = await changeComputer(home, withGrants);
      await save().catch(async (error: unknown) => {
        await changeComputer(home, () => ({ roots }));
        throw error;
      });
      const lines = granted.map((dir) => `Granted ${dir} to #${channel} on this computer.`);
      if (!checkout) lines.push('This is not a git checkout, so agents will change its files in place.');
      if (readSignIn(home)?.node && !settings.serves.includes(channel))
        lines.push(`This computer does not serve #${channel} yet. Run: muster node serve ${channel}`);
      return { lines, agent: status?.agent ?? null };
    },
  };
}
