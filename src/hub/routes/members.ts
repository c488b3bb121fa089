import type { Viewer } from '../../accounts/visibility.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { agentAddress, channelAddress } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { demand, type Handlers, type Services } from '../services.ts';
import { channelFor } from './channels.ts';

/** Gives the handles that are no longer in the channel. */
export async function removeFromChannel(
  services: Services,
  viewer: Viewer,
  channel: string,
  handle: string,
): Promise<string[]> {
  const { accounts, coordinator, views } = services;
  const by = viewer.account.handle;
  const agents = views.snapshots.channel(channel)?.context.agents ?? [];
  // Through a computer of theirs they could otherwise go on reading the channel.
  const present = [
    ...views.members(channel).map((member) => member.handle),
    ...agents.map(({ account }) => account),
  ];
  const machines = [...new Set(present)].filter((each) => views.account(each)?.owner === handle);
  for (const each of [handle, ...machines])
    await demand(services, viewer, channelAddress(channel), { type: 'remove-member', handle: each });
  // The person goes last, so that a removal which was cut short can be repeated.
  const removed = [...machines, handle];
  for (const each of removed) await accounts.setMember(channel, each, null, by);
  await services.catchUp();
  for (const { id } of agents.filter(({ account }) => removed.includes(account)))
    await coordinator.tellThrough({
      to: agentAddress(id),
      from: `account.${by}`,
      event: { type: 'dismiss', channel } as AgentEvent,
    });
  return removed;
}

export function memberRoutes(services: Services): Handlers<'setMember' | 'removeMember'> {
  const { accounts, views } = services;

  return {
    async setMember({ channel, handle, role }, viewer) {
      viewer.channel(channel, 'admin');
      await services.catchUp();
      const account = views.account(handle);
      if (!account)
        throw new Refusal(
          'missing',
          `There is no account ${handle}. To make it: muster invite ${handle} --channel ${channel}`,
        );
      if (views.isRevoked(handle)) throw new Refusal('conflict', `${handle} has been revoked.`);
      if (role === 'admin' && account.kind === 'machine')
        throw new Refusal('invalid', 'A machine account cannot be an admin.');
      // The channel's actor keeps two admins from each taking the other's role away.
      await demand(services, viewer, channelAddress(channel), {
        type: role === 'admin' ? 'add-admin' : 'remove-admin',
        handle,
      });
      await accounts.setMember(channel, handle, role, viewer.account.handle);
      await services.catchUp();
      return channelFor(services, channel, viewer);
    },

    async removeMember({ channel, handle }, viewer) {
      await services.catchUp();
      const by = viewer.account.handle;
      const isOwn = handle === by || views.account(handle)?.owner === by;
      viewer.channel(channel, isOwn ? 'member' : 'admin');
      if (!views.role(handle, channel))
        throw new Refusal('missing', `${handle} is not a member of #${channel}.`);

      return { removed: await removeFromChannel(services, viewer, channel, handle) };
    },
  };
}
