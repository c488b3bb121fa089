import { accessSync, constants, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { readSettings } from '../../node/settings.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { readSignIn, updateSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { chosenIn, enrolComputer, type EnrolOptions } from '../enrolment.ts';
import { clientFor } from '../hub.ts';
import { addressFor, readLink } from '../link.ts';
import { leadsToHeir, retireHub } from '../moved-hub.ts';
import { tell } from '../terminal.ts';
import { showChannels } from '../values.ts';

export async function join({ home }: Context, link: string, options: EnrolOptions): Promise<Answer> {
  // The link works once, so whatever can fail on this computer is tried first.
  const invite = readLink(link);
  const chosen = chosenIn(options);
  const { serve } = options;
  const before = readSignIn(home);
  const moved = await leadsToHeir(home, invite);
  const { url, pin } = moved ? invite : addressFor(home, invite);
  readSettings(home);
  makePrivateFolder(home.root);
  accessSync(home.root, constants.W_OK);

  const { account, token, channels, hubs } = await clientFor(url, undefined, pin).call('signIn', {
    secret: invite.secret,
    device: hostname(),
  });
  const slot = account.kind === 'machine' ? 'node' : 'person';
  const replaced = before?.[slot]?.account;
  if (slot === 'person' && !account.ownsHub && !moved && existsSync(home.hub.keys))
    throw new Error(
      `${home.root} runs the hub, and stays signed in as its owner. Make a new link with ` +
        `\`muster invite ${account.handle}\`, and open it in a browser or join with another --home.`,
    );
  // What another key was trusted with is not shown to this one.
  const other = slot === 'node' ? 'person' : 'node';
  const dropped = moved || before?.pin === pin ? undefined : before?.[other];
  await updateSignIn(home, {
    url,
    pin,
    hubs,
    [slot]: { account: account.handle, token },
    ...(dropped && { [other]: undefined }),
  });
  if (moved)
    tell(
      `This home's hub has moved to ${url}. Run \`muster node start\` in place of \`muster up\`. Its old data is in ${retireHub(home)}.`,
    );
  if (dropped)
    tell(
      `The hub's certificate has changed, so @${dropped.account} is signed out here. Join with a new link for it too.`,
    );
  if (replaced && replaced !== account.handle)
    tell(`@${account.handle} takes the place of @${replaced} in ${home.root}.`);
  if (slot === 'node') return enrolComputer(home, account.handle, channels, chosen, serve);

  if (serve || Object.keys(chosen).length > 0)
    tell("This link is a person's, so --name, --driver-id and --serve had nothing to set.");
  const lines = [
    `Signed in as @${account.handle}, in ${showChannels(channels) || 'no channel'}. For a browser, run: muster open`,
  ];
  if (!readSignIn(home)?.node)
    lines.push('This computer has no agent. To offer it as one: muster node enrol');
  return { value: { account: account.handle, agent: null }, lines };
}
