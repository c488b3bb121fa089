import type { Viewer } from '../../accounts/visibility.ts';
import { projectOf, rolesIn, rosterOf } from '../../machines/channel-context.ts';
import type { WatchContext } from '../../machines/watch-context.ts';
import type { AgentStatus } from '../../protocol/advert.ts';
import type { ActorEvent } from '../../protocol/events.ts';
import { partAddress } from '../../protocol/ids.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { mergeCommands } from '../../rules/merge-commands.ts';
import { isIn } from '../../views/snapshots.ts';
import { canCancel, partsOf, showTask } from '../../views/task-view.ts';
import { demand, demandPerson, type Handlers, type Services } from '../services.ts';
import { createPoster } from './post.ts';

export function deliveryRoutes(
  services: Services,
): Handlers<'merge' | 'confirm' | 'cancelDeploy' | 'release' | 'deploy'> {
  const { views, reader } = services;
  const post = createPoster(services);

  function find(task: string, viewer: Viewer, role: 'member' | 'admin') {
    const found = viewer.task(task);
    const channel = viewer.channel(found.context.request.channel, role).snapshot.context;
    return { channel, ...partsOf(found, views.snapshots) };
  }

  function watched(task: string, viewer: Viewer) {
    const { channel, watch } = find(task, viewer, 'admin');
    const pull = watch?.context.pull;
    if (!watch || !pull || watch.context.ending)
      throw new Refusal('conflict', 'This task has no open pull request.');
    return { channel, watch: watch.context, pull };
  }

  async function tell(parts: { id: string }[], event: ActorEvent, task: string, viewer: Viewer) {
    for (const { id } of parts) await demand(services, viewer, partAddress(id), event, { through: true });
    return showTask(viewer.task(task), reader);
  }

  /** One that the admin owns or that is set to merge. Those that already know the pull request come first. */
  function merger(roster: AgentStatus[], watch: WatchContext, admin: string): AgentStatus | undefined {
    const tag = String(watch.ask.project);
    const able = roster.filter(({ account, presence, serves, merges, folders }) => {
      const owner = views.account(account)?.owner ?? account;
      return (
        presence === 'online' &&
        serves &&
        (merges || owner === admin) &&
        !new Map(Object.entries(folders)).get(tag)
      );
    });
    return (
      [watch.lease.holder?.agent, watch.opener]
        .map((id) => able.find((agent) => agent.id === id))
        .find(Boolean) ?? able[0]
    );
  }

  return {
    merge({ task, commit }, viewer) {
      const { channel, watch, pull } = watched(task, viewer);
      const by = viewer.account.handle;
      const roles = rolesIn(channel, watch.ask.project);
      const agent = merger(
        rosterOf(channel).filter(({ id }) => roles[id]?.role !== 'blocked'),
        watch,
        by,
      );
      if (agent)
        return tell(
          [watch],
          { type: 'merge', by, commit: commit ?? pull.head, agent: agent.id },
          task,
          viewer,
        );
      throw new Refusal(
        'conflict',
        `No computer that is online is yours or set to merge. In a checkout of your own, run:\n${mergeCommands(pull)}`,
      );
    },

    confirm({ task, commit }, viewer) {
      const { watch, pull } = watched(task, viewer);
      return tell(
        [watch],
        { type: 'confirm', by: viewer.account.handle, commit: commit ?? pull.head },
        task,
        viewer,
      );
    },

    cancelDeploy({ task, target }, viewer) {
      demandPerson(viewer);
      const named = find(task, viewer, 'member').deploys.filter(
        ({ context }) => (target ?? context.ask.deploy?.target) === context.ask.deploy?.target,
      );
      const waiting = named.filter(canCancel).map(({ context }) => context);
      if (waiting.length === 0)
        throw new Refusal('conflict', 'This task has no such deploy that has not started.');
      return tell(
        waiting,
        { type: 'cancel', reason: `Cancelled by ${viewer.account.handle}.` },
        task,
        viewer,
      );
    },

    release({ task }, viewer) {
      const unknown = find(task, viewer, 'admin').deploys.filter((deploy) => isIn(deploy, 'outcomeUnknown'));
      if (unknown.length === 0)
        throw new Refusal('conflict', 'This task has no deploy whose outcome is unknown.');
      return tell(
        unknown.map(({ context }) => context),
        { type: 'release', by: viewer.account.handle },
        task,
        viewer,
      );
    },

    deploy({ channel, tag, target, key }, viewer) {
      if (!projectOf(viewer.channel(channel, 'admin').snapshot.context, tag))
        throw new Refusal('missing', `#${channel} has no project [${tag}].`);
      return post({ channel, key, text: `Deploy [${tag}] to ${target}` }, viewer, { tag, target });
    },
  };
}
