import { agentAddress, lineOf } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { NODE_PROTOCOL } from '../../protocol/wanted.ts';
import { nameOf } from '../../rules/eligibility.ts';
import { nameFrom } from '../../rules/names.ts';
import { derivedId } from '../../system/ids.ts';
import type { Handlers, Services } from '../services.ts';

export function agentRoutes(services: Services): Handlers<'enrol' | 'connect'> {
  const { accounts, coordinator, views } = services;
  return {
    async enrol({ driverId, displayName, serves: wished }, viewer) {
      const account = viewer.account.handle;
      const agent = `a${derivedId(15, account, driverId)}`;
      await services.catchUp();
      const name =
        views.agent(agent)?.name ??
        (await accounts.reserveName(account, nameFrom(displayName, 'computer'), agent));
      const serves = [...new Set(wished)].filter(viewer.mayServe);
      const event = { type: 'enrol', account, name, device: viewer.device, displayName, serves };
      const refusal = await coordinator.tellThrough({
        to: agentAddress(agent),
        from: `account.${account}`,
        event,
      });
      if (refusal !== null) throw new Refusal('forbidden', refusal);
      const onRoster = (channel: string) =>
        views.snapshots.channel(channel)?.context.roster.includes(agent) ?? false;
      return {
        agent,
        name: nameOf({ account, name }),
        url: services.url(),
        owner: viewer.account.owner ?? account,
        channels: serves.map((channel) => ({ name: channel, onRoster: onRoster(channel) })),
      };
    },

    async connect({ agent, publicKey, protocol }, viewer) {
      if (protocol !== NODE_PROTOCOL) {
        const behind =
          protocol < NODE_PROTOCOL
            ? 'This node is too old for its hub. Upgrade it.'
            : 'The hub is too old for this node. Upgrade the hub.';
        throw new Refusal('conflict', behind);
      }
      if (views.agent(agent)?.account !== viewer.account.handle) {
        throw new Refusal('forbidden', `${agent} is not an agent of ${viewer.account.handle}.`);
      }
      const line = lineOf(agent, viewer.device);
      return { ...(await services.busAccess(line, publicKey)), line };
    },
  };
}
