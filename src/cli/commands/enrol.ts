import { hostname } from 'node:os';
import type { Client } from '../../client/client.ts';
import { readSettings } from '../../node/settings.ts';
import { nameFrom } from '../../rules/names.ts';
import { type Device, readSignIn, updateSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { chosenIn, enrolComputer, type EnrolOptions } from '../enrolment.ts';
import { hubOf } from '../hub.ts';
import { confirm } from '../input.ts';
import { readLink } from '../link.ts';
import { tell } from '../terminal.ts';

async function warnOfSenderRule(person: string): Promise<void> {
  tell(
    `An account that drives an agent starts no tasks. In every channel that this computer serves, the mentions and replies of @${person} will start and steer nothing, for any agent.`,
    'To keep that, give the computer an account of its own: muster node enrol --account NAME',
  );
  if ((await confirm(`Run it under @${person} anyway?`)) === false) throw new Error('Nothing was changed.');
}

/** A sign-in of its own for the node, by way of a link that never leaves this process. */
async function signInNode(hub: Client, person: string, handle: string): Promise<Device> {
  const notYours = new Error(`@${handle} is not yours. Choose another handle with --account.`);
  const { link } = await hub
    .call('invite', { handle, machine: handle !== person, channels: [] })
    .catch((error: Error & { status?: number }) => {
      throw error.status === 403 || error.status === 409 ? notYours : error;
    });
  if (link === null) throw notYours;
  const { account, token } = await hub.call('signIn', { secret: readLink(link).secret, device: hostname() });
  // The hub's owner gets a link for any account.
  if (handle !== person && account.owner !== person) throw notYours;
  return { account: account.handle, token };
}

export async function enrol(
  { home }: Context,
  options: EnrolOptions & { account?: string },
): Promise<Answer> {
  const chosen = chosenIn(options);
  const hub = hubOf(home);
  const signIn = readSignIn(home);
  if (!signIn?.person)
    throw new Error(
      `No person is signed in to ${home.root}. Run \`muster join LINK\` with a link for your own account.`,
    );
  readSettings(home);
  const { account: person, channels } = await hub.call('me', {});
  const before = signIn.node?.account;
  const handle = options.account ?? before ?? `${nameFrom(person.handle, 'my')}-agent`;
  if (handle === person.handle) await warnOfSenderRule(handle);

  if (options.account !== undefined || before === undefined)
    await updateSignIn(home, { url: signIn.url, node: await signInNode(hub, person.handle, handle) });
  if (before !== undefined && before !== handle)
    tell(
      `@${handle} takes the place of @${before} here. The old agent stays on rosters, offline, until an admin removes it.`,
    );
  const names = channels.map(({ name }) => name);
  return enrolComputer(home, handle, names, chosen, options.serve);
}
