import type { Viewer } from '../../accounts/visibility.ts';
import { currentCard } from '../../machines/card.ts';
import { projectOf } from '../../machines/channel-context.ts';
import { taskOfFollowUp } from '../../machines/follow-ups.ts';
import { Part } from '../../machines/part.ts';
import type { TaskEvent } from '../../protocol/events.ts';
import { ANYONE, mentionText, messageOf, taskAddress, taskOfPart } from '../../protocol/ids.ts';
import { DAY } from '../../protocol/limits.ts';
import { Typed } from '../../protocol/prose.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { attachedTo } from '../../views/queries.ts';
import { isIn } from '../../views/snapshots.ts';
import { changeOf, partsOf, showFollowUps, showTask, waitsFor } from '../../views/task-view.ts';
import { demand, demandSender, type Handlers, type Services } from '../services.ts';
import { createPoster } from './post.ts';

type Routes = 'usage' | 'sendFollowUp' | 'tasks' | 'task' | 'diff' | 'stop' | 'retry' | 'widen' | 'rerun';

export function workRoutes(services: Services): Handlers<Routes> {
  const { views, reader } = services;
  const post = createPoster(services);

  async function ask(event: TaskEvent, task: string, viewer: Viewer) {
    viewer.task(task);
    await demand(services, viewer, taskAddress(task), event, { through: true });
    return showTask(viewer.task(task), reader);
  }

  /** Newest first. A channel keeps the list, so finished tasks cost nothing. */
  function unfinished(channels: string[], viewer: Viewer, needsMe: boolean, end?: Part): string[] {
    const newestFirst = (a: Part, b: Part) =>
      b.createdAt - a.createdAt || (a.id < b.id ? 1 : a.id > b.id ? -1 : 0);
    return channels
      .flatMap((name) => {
        const { snapshot, role } = viewer.channel(name);
        const tasks = snapshot.context.tasks.flatMap(
          ({ id }) => (id === taskOfPart(id) && views.snapshots.task(id)) || [],
        );
        return tasks.filter(
          (task) =>
            !isIn(task, 'ended', 'refused') &&
            (!needsMe || waitsFor(task, { handle: viewer.account.handle, role }, views.snapshots)),
        );
      })
      .map(({ context }) => context)
      .filter((task) => !end || newestFirst(end, task) < 0)
      .sort(newestFirst)
      .map(({ id }) => id);
  }

  return {
    async stop({ task, force }, viewer) {
      const running = partsOf(viewer.task(task), views.snapshots).deploys.find((deploy) =>
        isIn(deploy, 'held.running'),
      );
      if (running && !force) {
        throw new Refusal(
          'conflict',
          `"${running.context.request.title}" is running, and ending it may leave that half done. To stop it anyway, use force.`,
        );
      }
      return ask({ type: 'stop', by: viewer.account.handle, force }, task, viewer);
    },
    retry({ task }, viewer) {
      const [found, latest] = [viewer.task(task), views.latestOf(task)];
      if (latest !== task && isIn(found, 'ended'))
        throw new Refusal(
          'conflict',
          `The task ${latest} has gone on from this one. Reply to that one's card.`,
        );
      return ask({ type: 'retry', by: viewer.account.handle }, task, viewer);
    },
    widen: ({ task }, viewer) => ask({ type: 'widen', by: viewer.account.handle }, task, viewer),

    async tasks({ channel, before, limit, only }, viewer) {
      if (channel !== undefined) viewer.channel(channel);
      const end = before === undefined ? undefined : viewer.task(before).context;
      const channels = channel === undefined ? viewer.channels().map(({ name }) => name) : [channel];
      const ids = only
        ? unfinished(channels, viewer, only === 'needs-me', end)
        : views.taskIds(channels, before, limit + 1);
      const tasks = await Promise.all(ids.slice(0, limit).map((id) => showTask(viewer.task(id), reader)));
      return { tasks, more: ids.length > limit };
    },

    async sendFollowUp({ task, number }, viewer) {
      const { context } = viewer.task(task);
      demandSender(viewer, viewer.channel(context.request.channel).snapshot.context);
      const shown = async () => (await showFollowUps(viewer.task(task).context, reader))[number - 1];
      const [before, named] = [await shown(), context.followUps[number - 1]];
      if (!before || !named) throw new Refusal('missing', `The task ${task} has no follow-up ${number}.`);
      if (named.refusal !== null)
        throw new Refusal('conflict', `${named.refusal} Mention an agent with its text.`);
      const sending = named.sendings + Number(before.sendable);
      await demand(services, viewer, taskAddress(task), {
        type: 'send-follow-up',
        by: viewer.account.handle,
        number,
        sending,
      });
      await services.coordinator.awaitViews(
        () => views.snapshots.task(taskOfFollowUp(task, number, sending)) !== undefined,
      );
      return (await shown()) ?? before;
    },

    usage({ channel, days }, viewer) {
      const names =
        channel === undefined
          ? viewer.channels().map(({ name }) => name)
          : [viewer.channel(channel).snapshot.context.name];
      return names.flatMap((name) => views.usage(name, services.now() - (days - 1) * DAY));
    },

    task: ({ task }, viewer) => showTask(viewer.task(task), reader),

    async diff({ task }, viewer) {
      const found = viewer.task(task);
      const parts = partsOf(found, views.snapshots);
      const { diff, diffOf, changedFiles } = changeOf(found, parts);
      const pull = parts.watch?.context.pull;
      // Nobody must merge one commit on the strength of another's diff.
      if (pull && pull.head !== diffOf && isIn(found, 'prOpen')) {
        throw new Refusal(
          'conflict',
          `${pull.branch} has moved on to ${pull.head.slice(0, 8)}, of which Muster has no diff yet. Look at the branch itself.`,
        );
      }
      const { branch } = currentCard(found.context.lease.cards);
      if (diff !== null) return { diff: await reader.text(diff) };
      if (changedFiles.length === 0) return { diff: '' };
      throw new Refusal(
        'too-large',
        `This change is too large to show.${branch ? ` It is on the branch ${branch.name}.` : ''}`,
      );
    },

    async rerun({ task, project, key }, viewer) {
      const {
        request,
        ask: { addressed },
      } = viewer.task(task).context;
      const { channel, profile } = request;
      if (!projectOf(viewer.channel(channel).snapshot.context, project)) {
        throw new Refusal('missing', `#${channel} has no project [${project}].`);
      }
      // The first tag counts, so one in front overrules any that the text has.
      const written = await reader.text(request.brief.text);
      const tag = `[${project}${profile === null ? '' : `@${profile}`}]`;
      const asked = views.message(messageOf(task));
      const attachments = attachedTo(asked).flatMap(({ id, viewOnce }) => (viewOnce ? [] : id));
      const replyTo = request.origin ? undefined : (asked?.replyTo ?? undefined);
      const whom = request.origin
        ? `${addressed.length === 1 ? addressed.map(mentionText).join('') : `@${ANYONE}`} `
        : '';
      return post(
        {
          channel,
          key,
          attachments,
          replyTo,
          text: Typed.parse(`${whom}${tag}${/^[@\p{L}]/u.test(written) ? ' ' : '\n\n'}${written}`),
        },
        viewer,
      );
    },
  };
}
