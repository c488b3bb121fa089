import { accessSync, constants, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { readSettings, Settings } from '../../node/settings.ts';
import type { Home } from '../../system/home.ts';
import { makePrivateFolder } from '../../system/json-file.ts';
import { readSignIn, updateSignIn } from '../../system/sign-in.ts';
import type { Answer, Context } from '../command.ts';
import { changeComputer } from '../computer.ts';
import { examine } from '../doctor/examine.ts';
import { findingLines } from '../doctor/finding.ts';
import { clientFor } from '../hub.ts';
import { confirm } from '../input.ts';
import { isSameHub, readLink } from '../link.ts';
import { section, tell } from '../terminal.ts';
import { showChannels, valid } from '../values.ts';

interface Options {
  name?: string;
  driverId?: string;
  serve?: boolean;
}

async function enrolComputer(
  home: Home,
  account: string,
  channels: string[],
  chosen: Partial<Settings>,
  serve?: boolean,
): Promise<Answer> {
  const question = `Let the members of ${showChannels(channels)} give this computer work?`;
  // The options are saved before the question, which may be answered with Ctrl-C.
  const offer = (names: string[]) =>
    changeComputer(home, ({ serves }) => ({
      ...chosen,
      enabled: true,
      serves: [...new Set([...serves, ...names])],
    }));
  await offer(serve ? channels : []);
  if (!serve && channels.length > 0 && (await confirm(question))) await offer(channels);

  const { computer, findings } = await examine(home);
  const missing = findings.filter(({ state }) => state !== 'ok');
  const who = computer.name ? `@${computer.name} (${computer.agent})` : `an agent of @${account}`;
  return {
    value: { account, agent: computer.agent, name: computer.name, missing },
    lines: [
      `This computer is ${who}.`,
      ...(missing.length > 0 ? section('Still missing', findingLines(missing)) : ['Nothing is missing.']),
    ],
  };
}

export async function join(
  { home }: Context,
  link: string,
  { name, driverId, serve }: Options,
): Promise<Answer> {
  // The link works once, so whatever can fail on this computer is tried first.
  const invite = readLink(link);
  const chosen = {
    ...(name !== undefined && { name: valid(Settings.shape.name, name) }),
    ...(driverId !== undefined && { driverId: valid(Settings.shape.driverId, driverId) }),
  };
  const before = readSignIn(home);
  if (before && !isSameHub(before.url, invite.url))
    throw new Error(
      `${home.root} belongs to the hub at ${before.url}, and this link is for ${invite.url}. ` +
        'The link still works: join with another folder as --home or MUSTER_HOME.',
    );
  readSettings(home);
  makePrivateFolder(home.root);
  accessSync(home.root, constants.W_OK);

  const url = before?.url ?? invite.url;
  const { account, token, channels } = await clientFor(url).call('signIn', {
    secret: invite.secret,
    device: hostname(),
  });
  const slot = account.kind === 'machine' ? 'node' : 'person';
  const replaced = before?.[slot]?.account;
  if (slot === 'person' && !account.ownsHub && existsSync(home.hub.keys))
    throw new Error(
      `${home.root} runs the hub, and stays signed in as its owner. Make a new link with ` +
        `\`muster invite ${account.handle}\`, and open it in a browser or join with another --home.`,
    );
  await updateSignIn(home, { url, [slot]: { account: account.handle, token } });
  if (replaced && replaced !== account.handle)
    tell(`@${account.handle} takes the place of @${replaced} in ${home.root}.`);
  if (slot === 'node') return enrolComputer(home, account.handle, channels, chosen, serve);

  if (serve || Object.keys(chosen).length > 0)
    tell("This link is a person's, so --name, --driver-id and --serve had nothing to set.");
  const lines = [
    `Signed in as @${account.handle}, in ${showChannels(channels) || 'no channel'}. For a browser, run: muster open`,
  ];
  if (!before?.node)
    lines.push('This computer has no agent. For one, join with a link from: muster invite NAME --machine');
  return { value: { account: account.handle, agent: null }, lines };
}
