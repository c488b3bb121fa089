import type { Viewer } from '../../accounts/visibility.ts';
import { stowProse } from '../../bus/blobs.ts';
import { projectOf } from '../../machines/channel-context.ts';
import type { ParsedInput } from '../../protocol/api.ts';
import type { ChannelEvent } from '../../protocol/events.ts';
import { channelAddress } from '../../protocol/ids.ts';
import { SECOND } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Channel } from '../../protocol/resources.ts';
import { nameOf } from '../../rules/eligibility.ts';
import { BUDGET_USAGE, readBudget } from '../../rules/spending.ts';
import { showChannel, showProspects } from '../../views/channel-view.ts';
import { notifyTargetOf } from '../notifications/receiver.ts';
import { demand, type Handlers, type Services } from '../services.ts';

type Routes = 'createChannel' | 'prospects' | 'channel' | 'setChannel' | 'addToRoster' | 'removeFromRoster';
type ProjectRoutes = 'addProject' | 'setProject' | 'removeProject' | 'setRole';

export const defined = <Fields extends object>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

export function channelFor({ views, reader }: Services, channel: string, viewer: Viewer): Promise<Channel> {
  const { snapshot, role, readsInstructions } = viewer.channel(channel);
  const readsSecrets = role === 'admin' && (views.device(viewer.device)?.scope ?? 'admin') === 'admin';
  return showChannel(snapshot, { role, readsInstructions: readsInstructions(), readsSecrets }, views, reader);
}

function budgetOf(typed: string | null | undefined) {
  const budget = typed === undefined ? undefined : readBudget(typed ?? '');
  if (typed !== undefined && budget === undefined) throw new Refusal('invalid', BUDGET_USAGE);
  return budget;
}

export function channelRoutes(services: Services): Handlers<Routes | ProjectRoutes> {
  const { accounts, chunks, views } = services;

  const show = (channel: string, viewer: Viewer) => channelFor(services, channel, viewer);

  /** `events` is not called, and so stores nothing, unless the viewer is an admin. */
  async function change(
    channel: string,
    viewer: Viewer,
    events: () => Promise<ChannelEvent[]> | ChannelEvent[],
  ) {
    viewer.channel(channel, 'admin');
    for (const event of await events()) await demand(services, viewer, channelAddress(channel), event);
    return show(channel, viewer);
  }

  const stow = async (channel: string, text: string | undefined) =>
    text === undefined ? undefined : stowProse(chunks, channelAddress(channel), text);

  /** Takes an id or `account/name`, and also an account that has just one agent here. */
  function agentIn(channel: string, reference: string): string {
    const wanted = reference.replace(/^@/, '');
    const agents = views.snapshots.channel(channel)?.context.agents ?? [];
    const found = agents.filter((agent) => [agent.id, nameOf(agent), agent.account].includes(wanted));
    if (found.length > 1) throw new Refusal('invalid', `Say which: ${found.map(nameOf).join(', ')}.`);
    if (found[0]) return found[0].id;
    throw new Refusal(
      'missing',
      `No agent ${wanted} serves #${channel}. Its owner runs this first: muster node serve ${channel}`,
    );
  }

  const putProject =
    (type: 'add-project' | 'set-project') =>
    ({ channel, prefix, suffix, ...fields }: ParsedInput<'addProject'>, viewer: Viewer) =>
      change(channel, viewer, async () => [
        {
          type,
          project: defined({
            ...fields,
            prefix: await stow(channel, prefix),
            suffix: await stow(channel, suffix),
          }),
        },
      ]);

  return {
    async createChannel({ name }, viewer) {
      const by = viewer.account.handle;
      // The creator may repeat it until they are a member, which mends a crash between the two writes.
      if (views.role(by, name)) throw new Refusal('conflict', `#${name} already exists.`);
      await demand(services, viewer, channelAddress(name), { type: 'create', by });
      await accounts.addMember(name, by, 'admin', by);
      await services.catchUp();
      return show(name, viewer);
    },

    channel: ({ channel }, viewer) => show(channel, viewer),

    prospects({ channel }, viewer) {
      // A computer may serve its owner's channels without being able to read them.
      const served = viewer.mayServe(channel) ? views.snapshots.channel(channel) : undefined;
      return showProspects(served ?? viewer.channel(channel).snapshot, viewer.account, views, services.now());
    },

    setChannel: (
      { channel, enabled, instruction, notify, notifyUrl, leaseSeconds, budget, taskCap },
      viewer,
    ) =>
      change(channel, viewer, async () => {
        const stranger = notify?.find(
          (handle) => !views.role(handle, channel) || views.account(handle)?.kind !== 'person',
        );
        if (stranger)
          throw new Refusal('invalid', `${stranger} is not a person in #${channel}, so cannot be notified.`);
        const leaseTerm = leaseSeconds && leaseSeconds * SECOND;
        const { notifyTarget: before } = viewer.channel(channel).snapshot.context;
        const settings = defined({
          instruction: await stow(channel, instruction),
          notify,
          notifyTarget: notifyUrl
            ? await notifyTargetOf(notifyUrl, before)
            : notifyUrl === undefined
              ? undefined
              : null,
          leaseTerm,
          budget: budgetOf(budget),
          taskCap: budgetOf(taskCap),
        });
        return [
          { type: 'configure', settings },
          ...(enabled === undefined ? [] : [{ type: 'switch', enabled } as const]),
        ];
      }),

    addToRoster: ({ channel, agent }, viewer) =>
      change(channel, viewer, () => [{ type: 'add-to-roster', agent: agentIn(channel, agent) }]),

    removeFromRoster: ({ channel, agent }, viewer) =>
      change(channel, viewer, () => [{ type: 'remove-from-roster', agent: agentIn(channel, agent) }]),

    addProject: putProject('add-project'),
    setProject: putProject('set-project'),

    removeProject: ({ channel, tag }, viewer) =>
      change(channel, viewer, () => {
        if (projectOf(viewer.channel(channel).snapshot.context, tag))
          return [{ type: 'remove-project', tag }];
        throw new Refusal('missing', `#${channel} has no project [${tag}].`);
      }),

    setRole: ({ channel, tag, agent, role, deploy }, viewer) =>
      change(channel, viewer, () => [
        { type: 'set-role', tag, agent: agentIn(channel, agent), role: { role, deploy } },
      ]),
  };
}
