import path from 'node:path';
import { createSampleRepository } from '../../demo/sample.ts';
import { FIRST_CHANNEL } from '../../hub/routes/accounts.ts';
import { enrol } from '../../node/identity.ts';
import { changeSettings, type Settings } from '../../node/settings.ts';
import type { Home } from '../../system/home.ts';
import { updateSignIn } from '../../system/sign-in.ts';
import { clientFor } from '../hub.ts';
import { readLink } from '../link.ts';
import type { OwnHub } from './own-hub.ts';

export const SAMPLE_TAG = 'sample';
export const sampleRequest = (account: string): string =>
  `@${account} [${SAMPLE_TAG}@scripted] fix the failing test`;

/** Makes a home a computer of a machine account, on the first channel's roster. Safe to repeat. */
export async function addComputer(
  hub: OwnHub,
  home: Home,
  account: string,
  extra: Partial<Settings> = {},
): Promise<void> {
  const admin = clientFor(hub.url, hub.owner.token);
  const { link } = await admin.call('invite', { handle: account, machine: true, channels: [FIRST_CHANNEL] });
  const { token } = await clientFor(hub.url).call('signIn', {
    secret: readLink(String(link)).secret,
    device: 'node',
  });
  const settings = await changeSettings(home, ({ serves }) => ({
    serves: [...new Set([...serves, FIRST_CHANNEL])],
    ...extra,
  }));
  const { agent } = await enrol(clientFor(hub.url, token), home, settings);
  await admin.call('addToRoster', { channel: FIRST_CHANNEL, agent });
  await updateSignIn(home, { url: hub.url, node: { account, token } });
}

/** Makes the sample repository, and a project for it. */
export async function addSample(
  hub: OwnHub,
  parent: string,
  channel: string,
): Promise<Settings['roots'][number]> {
  const dir = path.join(parent, 'sample');
  await createSampleRepository(dir);
  const admin = clientFor(hub.url, hub.owner.token);
  const { projects } = await admin.call('channel', { channel });
  if (!projects.some(({ tag }) => tag === SAMPLE_TAG))
    await admin.call('addProject', { channel, tag: SAMPLE_TAG, dirs: [dir] });
  return { path: dir, channels: [channel], readOnly: false };
}
