import { rosterOf } from '../machines/channel-context.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Account, MemberRole } from '../protocol/resources.ts';
import type { Views } from '../views/views.ts';

/** What one account may see and do. Every route and feed asks here. Through a `device`, that ends when it is revoked. */
export function visibleTo(account: Account, views: Views, device = '') {
  const isSignedIn = () => device === '' || views.signedInAs(device) !== undefined;
  const roleIn = (channel: string) => (isSignedIn() ? views.role(account.handle, channel) : undefined);
  const owns = (handle: string) =>
    handle === account.handle || views.account(handle)?.owner === account.handle;

  /** A channel that the account is not in looks like one that does not exist. */
  function channel(name: string, needed: MemberRole = 'member') {
    const role = roleIn(name);
    const snapshot = views.snapshots.channel(name);
    if (!role || !snapshot) {
      throw new Refusal(
        'missing',
        `${account.handle} is in no channel #${name}. \`muster channel list\` shows yours.`,
      );
    }
    if (needed === 'admin' && role !== 'admin')
      throw new Refusal('forbidden', `Only an admin of #${name} can do that.`);
    const readsInstructions = () =>
      role === 'admin' || rosterOf(snapshot.context).some((agent) => owns(agent.account));
    return { snapshot, role, readsInstructions };
  }

  return {
    account,
    channel,
    device,
    isSignedIn,
    /** Whose sign-ins and agents it may list and revoke. */
    manages: (handle: string): boolean => account.ownsHub || owns(handle),
    channels: () => (isSignedIn() ? views.channelsOf(account.handle) : []),

    message(id: string) {
      const row = views.message(id);
      if (row && roleIn(row.channel)) return row;
      throw new Refusal('missing', `There is no message ${id} in your channels.`);
    },

    task(id: string) {
      const task = views.snapshots.task(id);
      if (task && task.state !== 'refused' && roleIn(task.context.request.channel)) return task;
      throw new Refusal(
        'missing',
        `There is no task ${id} in your channels. \`muster task list\` shows them.`,
      );
    },

    /** Its own, its machine accounts', and those that serve one of its channels or are on their rosters. */
    agent(id: string) {
      const agent = views.snapshots.agent(id);
      const worksIn = ({ name }: { name: string }) => {
        const { agents, roster } = channel(name).snapshot.context;
        return roster.includes(id) || agents.some((each) => each.id === id && each.serves);
      };
      if (
        agent &&
        isSignedIn() &&
        (owns(agent.context.account) || views.channelsOf(account.handle).some(worksIn))
      )
        return agent;
      throw new Refusal(
        'missing',
        `There is no agent ${id} in your channels. \`muster roster list CHANNEL\` shows them.`,
      );
    },

    /** A machine account may also serve the channels of its owner. */
    mayServe: (name: string): boolean =>
      roleIn(name) !== undefined || (account.owner !== null && views.role(account.owner, name) !== undefined),

    mayHaveLinkFor: (other: Account): boolean =>
      account.ownsHub || other.handle === account.handle || other.owner === account.handle,
  };
}

export type Viewer = ReturnType<typeof visibleTo>;
