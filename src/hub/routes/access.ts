import type { Viewer } from '../../accounts/visibility.ts';
import type { AgentContext } from '../../machines/agent.ts';
import type { Output } from '../../protocol/api.ts';
import type { Snapshot } from '../../protocol/chart.ts';
import { agentAddress, channelAddress, deviceOf } from '../../protocol/ids.ts';
import { DAY } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Device } from '../../protocol/resources.ts';
import { nameOf } from '../../rules/eligibility.ts';
import { hashOf } from '../../system/secret.ts';
import type { DeviceRow } from '../../views/access-queries.ts';
import type { AgentRow } from '../../views/agents.ts';
import { isoTime } from '../../views/card-view.ts';
import { isIn } from '../../views/snapshots.ts';
import { demand, demandPerson, type Handlers, type Services } from '../services.ts';
import { removeFromChannel } from './members.ts';

type Routes =
  | 'createToken'
  | 'accounts'
  | 'revokeAccount'
  | 'devices'
  | 'revokeDevice'
  | 'agents'
  | 'revokeAgent'
  | 'audit';

export function accessRoutes(services: Services): Handlers<Routes> {
  const { accounts, views } = services;

  const showDevice = ({ id, account, name, at, scope, expiresAt }: DeviceRow, viewer: Viewer): Device => ({
    id,
    account,
    name,
    signedInAt: isoTime(at),
    scope,
    expiresAt: expiresAt === null ? null : isoTime(expiresAt),
    current: id === viewer.device,
    revoked: views.signedInAs(id) === undefined,
  });

  function showAgent({ id, device, ...named }: AgentRow): Output<'revokeAgent'> {
    const agent = views.snapshots.agent(id) as Snapshot<AgentContext>;
    const { presence, advert } = agent.context;
    return {
      agent: id,
      name: nameOf(named),
      displayName: advert.displayName,
      state: isIn(agent, 'revoked') ? 'revoked' : presence,
      device,
      serves: advert.serves,
    };
  }

  async function revokeAgent({ id, device }: AgentRow, viewer: Viewer): Promise<void> {
    const by = viewer.account.handle;
    const signIn = views.device(device);
    if (signIn) await accounts.revokeDevice(signIn.hash, by);
    await demand(services, viewer, agentAddress(id), { type: 'revoke' }, { through: true });
    for (const channel of views
      .channelNames()
      .filter((name) => views.snapshots.channel(name)?.context.roster.includes(id)))
      await demand(services, viewer, channelAddress(channel), { type: 'remove-from-roster', agent: id });
  }

  /** A channel that would be left with no admin gets the hub's owner as one. */
  async function leaveChannels(handle: string, viewer: Viewer): Promise<void> {
    const heir = String(views.hubOwner());
    for (const { name } of views.channelsOf(handle)) {
      if (views.snapshots.channel(name)?.context.admins.join() === handle) {
        await demand(services, viewer, channelAddress(name), { type: 'add-admin', handle: heir });
        await accounts.setMember(name, heir, 'admin', viewer.account.handle);
      }
      await removeFromChannel(services, viewer, name, handle);
    }
  }

  return {
    accounts: (_, viewer) => views.accounts().filter(({ handle }) => viewer.manages(handle)),

    devices: ({ account }, viewer) =>
      views
        .devices()
        .filter((row) => (account ?? row.account) === row.account && viewer.manages(row.account))
        .map((row) => showDevice(row, viewer)),

    agents: (_, viewer) =>
      views
        .agents()
        .filter(({ account }) => viewer.manages(account))
        .map(showAgent),

    async createToken({ name, scope, days }, viewer) {
      demandPerson(viewer);
      if (scope === 'act-as' && !viewer.account.ownsHub)
        throw new Refusal('forbidden', "Only the hub's owner can make a token that acts as others.");
      const expiresAt = days && services.now() + days * DAY;
      const token = await accounts.addDevice(viewer.account.handle, name, { scope, expiresAt });
      await services.catchUp();
      return { ...showDevice(views.device(deviceOf(hashOf(token))) as DeviceRow, viewer), token };
    },

    async revokeDevice({ device }, viewer) {
      if (device !== viewer.device) demandPerson(viewer);
      await services.catchUp();
      const row = views.device(device);
      if (!row || !viewer.manages(row.account))
        throw new Refusal('missing', `You have no device ${device}. \`muster device list\` shows yours.`);
      await accounts.revokeDevice(row.hash, viewer.account.handle);
      await services.catchUp();
      return showDevice(row, viewer);
    },

    async revokeAgent({ agent: reference }, viewer) {
      demandPerson(viewer);
      await services.catchUp();
      const [account = '', name = ''] = reference.replace(/^@/, '').split('/');
      const row = views.agent(reference) ?? views.agentNamed(account, name);
      if (!row || !viewer.manages(row.account))
        throw new Refusal('missing', `You have no agent ${reference}. \`muster agent list\` shows yours.`);
      await revokeAgent(row, viewer);
      return showAgent(row);
    },

    /** The account's own record comes first and cuts everything off. The rest tidies up, and can be repeated. */
    async revokeAccount({ handle }, viewer) {
      demandPerson(viewer);
      await services.catchUp();
      const account = views.account(handle);
      if (!account || !viewer.manages(handle))
        throw new Refusal('missing', `You have no account ${handle}. \`muster account list\` shows yours.`);
      if (account.ownsHub)
        throw new Refusal('conflict', "The hub's owner cannot be revoked. Revoke their devices one by one.");
      const all = [account, ...views.accounts().filter(({ owner }) => owner === handle)];
      const revoked = all.map((each) => each.handle);
      for (const each of all) await accounts.revokeAccount(each, viewer.account.handle);
      for (const row of views.agents()) if (revoked.includes(row.account)) await revokeAgent(row, viewer);
      for (const each of revoked) await leaveChannels(each, viewer);
      await services.catchUp();
      return { revoked };
    },

    audit({ channel, before = Number.MAX_SAFE_INTEGER, limit }, viewer) {
      if (!viewer.account.ownsHub) {
        if (channel === undefined)
          throw new Refusal(
            'forbidden',
            "The whole audit trail is for the hub's owner. Name a channel of which you are an admin.",
          );
        viewer.channel(channel, 'admin');
      }
      const rows = views.audit(channel, before, limit + 1);
      const entries = rows.slice(0, limit).map(({ position, at, by, channel: where, act, detail }) => ({
        position,
        at: isoTime(at),
        by,
        channel: where,
        act,
        detail,
      }));
      return { entries, more: rows.length > limit };
    },
  };
}
