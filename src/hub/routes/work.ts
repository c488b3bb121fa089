import type { Viewer } from '../../accounts/visibility.ts';
import { currentCard } from '../../machines/card.ts';
import { projectOf } from '../../machines/channel-context.ts';
import type { TaskEvent } from '../../protocol/events.ts';
import { taskAddress } from '../../protocol/ids.ts';
import { Typed } from '../../protocol/prose.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { showMessage } from '../../views/message-view.ts';
import { isIn } from '../../views/snapshots.ts';
import { changeOf, partsOf, showTask } from '../../views/task-view.ts';
import { demand, type Handlers, type Services } from '../services.ts';
import { createPoster } from './post.ts';

type Routes = 'messages' | 'post' | 'tasks' | 'task' | 'diff' | 'stop' | 'retry' | 'widen' | 'rerun';

export function workRoutes(services: Services): Handlers<Routes> {
  const { views, reader } = services;
  const post = createPoster(services);

  async function ask(event: TaskEvent, task: string, viewer: Viewer) {
    viewer.task(task);
    await demand(services, viewer, taskAddress(task), event, { through: true });
    return showTask(viewer.task(task), reader);
  }

  return {
    post: (input, viewer) => post(input, viewer),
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
    retry: ({ task }, viewer) => ask({ type: 'retry', by: viewer.account.handle }, task, viewer),
    widen: ({ task }, viewer) => ask({ type: 'widen', by: viewer.account.handle }, task, viewer),

    async messages({ channel, before, limit }, viewer) {
      viewer.channel(channel);
      const position = views.position();
      const rows = views.history(channel, before, limit + 1);
      const page = rows.slice(0, limit).reverse();
      return {
        messages: await Promise.all(page.map((row) => showMessage(row, reader))),
        more: rows.length > limit,
        position,
      };
    },

    async tasks({ channel, before, limit }, viewer) {
      if (channel !== undefined) viewer.channel(channel);
      if (before !== undefined) viewer.task(before);
      const ids = views.taskIds(
        channel === undefined ? viewer.channels().map(({ name }) => name) : [channel],
        before,
        limit + 1,
      );
      const tasks = await Promise.all(ids.slice(0, limit).map((id) => showTask(viewer.task(id), reader)));
      return { tasks, more: ids.length > limit };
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
      const { request } = viewer.task(task).context;
      const { channel, profile } = request;
      if (!projectOf(viewer.channel(channel).snapshot.context, project)) {
        throw new Refusal('missing', `#${channel} has no project [${project}].`);
      }
      // The first tag counts, so one in front overrules any that the text has.
      const written = await reader.text(request.brief.text);
      const tag = `[${project}${profile === null ? '' : `@${profile}`}]`;
      return post(
        { channel, key, text: Typed.parse(`${tag}${/^[@\p{L}]/u.test(written) ? ' ' : '\n\n'}${written}`) },
        viewer,
      );
    },
  };
}
