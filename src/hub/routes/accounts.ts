import type { Viewer } from '../../accounts/visibility.ts';
import type { Output, ParsedInput } from '../../protocol/api.ts';
import { channelAddress } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { isoTime } from '../../views/card-view.ts';
import { demand, type Handlers, type Services } from '../services.ts';

export const FIRST_CHANNEL = 'general';

export const linkTo = (url: string, secret: string, pin?: string): string =>
  `${url}/join#${secret}${pin === undefined ? '' : `.${pin}`}`;

export function accountRoutes(services: Services): Handlers<'me' | 'invite' | 'parked' | 'useScriptedAgent'> {
  const { accounts, views } = services;

  async function invite(input: ParsedInput<'invite'>, viewer: Viewer): Promise<Output<'invite'>> {
    const { handle, machine = false, admin = false } = input;
    const inviter = viewer.account;
    await services.catchUp();
    const known = views.account(handle);
    if (inviter.kind === 'machine' && (handle !== inviter.handle || input.channels?.length)) {
      throw new Refusal('forbidden', 'Only a person can invite. This is a machine account.');
    }
    if (machine && known?.kind === 'person') {
      throw new Refusal(
        'conflict',
        `${handle} is a person's account. Give the computer a handle of its own.`,
      );
    }
    const forMachine = known ? known.kind === 'machine' : machine;
    if (admin && forMachine) throw new Refusal('invalid', 'A machine account cannot be an admin.');

    // A member may bring a computer of their own. Bringing anyone else is for admins.
    const ownMachine = forMachine && (known?.owner ?? inviter.handle) === inviter.handle;
    // One's own machine account may be in no channel, since it can serve those of its owner.
    const needsChannel = !known && !(ownMachine && input.channels);
    const channels = input.channels?.length ? input.channels : needsChannel ? [FIRST_CHANNEL] : [];
    for (const channel of channels) viewer.channel(channel, ownMachine ? 'member' : 'admin');

    const { account, created } = await accounts.ensure(
      {
        handle,
        kind: forMachine ? 'machine' : 'person',
        owner: forMachine ? inviter.handle : null,
        ownsHub: false,
      },
      inviter.handle,
    );
    // Another request has just created it, which changes what this one may do.
    if (!known && !created) return invite(input, viewer);
    const getsLink = created || viewer.mayHaveLinkFor(account);
    if (!getsLink && channels.length === 0) {
      throw new Refusal(
        'forbidden',
        `${handle} exists, and its links go only to itself, its owner or the hub's owner.`,
      );
    }
    for (const channel of channels)
      await accounts.addMember(channel, handle, admin ? 'admin' : 'member', inviter.handle);
    for (const channel of admin ? channels : [])
      await demand(services, viewer, channelAddress(channel), { type: 'add-admin', handle });
    const offered = channels.length > 0 ? channels : views.channelsOf(handle).map(({ name }) => name);
    const link = getsLink
      ? linkTo(
          services.url(),
          await accounts.issueLink(handle, offered, views.device(viewer.device)),
          services.pin,
        )
      : null;
    await services.catchUp();
    return { link };
  }

  return {
    invite,

    me: (_, { account, channels }) => ({
      account,
      channels: channels().map(({ name, role }) => ({ name, role, ...views.unread(account.handle, name) })),
      scriptedAgent: account.ownsHub && services.useScriptedAgent !== undefined,
    }),

    parked(_, { account }) {
      if (!account.ownsHub) throw new Refusal('forbidden', "Only the hub's owner can see parked messages.");
      return views.parked().map((parked) => ({ ...parked, at: isoTime(parked.at) }));
    },

    async useScriptedAgent({ channel }, viewer) {
      if (!viewer.account.ownsHub || !services.useScriptedAgent) {
        throw new Refusal(
          'forbidden',
          "A computer's owner does this on that computer: muster node set scripted on",
        );
      }
      viewer.channel(channel, 'admin');
      return { suggestion: await services.useScriptedAgent(channel) };
    },
  };
}
