// One-time links to the settings page. Each is a file in the node's home, so only its owner can make one.

import { statSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { HOUR } from '../../protocol/limits.ts';
import type { Home } from '../../system/home.ts';
import { randomId } from '../../system/ids.ts';
import { readJson, writeJson } from '../../system/json-file.ts';
import { hashOf } from '../../system/secret.ts';

const LINK_LIFE = HOUR;

const addressFile = (home: Home) => path.join(home.node.page, 'address.json');
const linkFile = (home: Home, secret: string) => path.join(home.node.page, hashOf(secret));

export const noteAddress = (home: Home, url: string): Promise<void> =>
  writeJson(addressFile(home), url, { fsync: false });

/** For a home whose node runs. */
export async function issuePageLink(home: Home): Promise<string> {
  const url = readJson(addressFile(home)) as string | undefined;
  if (url === undefined) throw new Error('The node is still starting. Try again in a moment.');
  const secret = randomId(40);
  await writeJson(linkFile(home, secret), null, { fsync: false });
  return `${url}/#${secret}`;
}

/** Uses the link up, and says whether it was good. */
export function redeemPageLink(home: Home, secret: string): boolean {
  const made = statSync(linkFile(home, secret), { throwIfNoEntry: false })?.mtimeMs;
  if (made === undefined) return false;
  unlinkSync(linkFile(home, secret));
  return Date.now() - made < LINK_LIFE;
}
