import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { showMessage } from '../../views/message-view.ts';
import type { MessageRow } from '../../views/queries.ts';
import type { Handlers, Services } from '../services.ts';
import { createPoster } from './post.ts';

/** How long a search waits for an index that is far behind. */
const INDEX_PATIENCE = SECOND;

export function chatRoutes(
  services: Services,
): Handlers<'messages' | 'message' | 'post' | 'editMessage' | 'markRead' | 'search'> {
  const { accounts, coordinator, log, views, reader } = services;
  const post = createPoster(services);
  const show = (rows: MessageRow[]) => Promise.all(rows.map((row) => showMessage(row, reader)));

  return {
    post: (input, viewer) => post(input, viewer),

    async messages({ channel, before, after, limit }, viewer) {
      viewer.channel(channel);
      if (before !== undefined && after !== undefined)
        throw new Refusal('invalid', 'Give before or after, and not both.');
      const position = views.position();
      const rows =
        after === undefined
          ? views.history(channel, before, limit + 1)
          : views.later(channel, after, limit + 1);
      const page = rows.slice(0, limit).sort((a, b) => a.place - b.place);
      return { messages: await show(page), more: rows.length > limit, position };
    },

    message: ({ message }, viewer) => showMessage(viewer.message(message), reader),

    async editMessage({ message: id, text }, viewer) {
      const row = viewer.message(id);
      if (row.kind !== 'text' || row.author !== viewer.account.handle)
        throw new Refusal('forbidden', 'You can edit only what you wrote.');
      await coordinator.reach(
        Number(await log.append(`chat.${row.channel}`, { type: 'edit', id, at: services.now(), text })),
      );
      return showMessage(viewer.message(id), reader);
    },

    async markRead({ channel, upTo = Infinity }, viewer) {
      viewer.channel(channel);
      const { handle } = viewer.account;
      const mark = Math.min(Math.floor(upTo), views.history(channel, undefined, 1)[0]?.place ?? 0);
      if (mark > views.unread(handle, channel).readUpTo) {
        await accounts.markRead(channel, handle, mark);
        await services.catchUp();
      }
      return { readUpTo: views.unread(handle, channel).readUpTo };
    },

    async search({ query, channel, before = Number.MAX_SAFE_INTEGER, limit }, viewer) {
      const asked = views.position();
      await Promise.race([services.index(), sleep(INDEX_PATIENCE, null, { ref: false })]);
      if (channel !== undefined) viewer.channel(channel);
      const rows = views.search.find(
        query,
        channel === undefined ? viewer.channels().map(({ name }) => name) : [channel],
        before,
        limit + 1,
      );
      return {
        messages: await show(rows.slice(0, limit)),
        more: rows.length > limit,
        complete: views.search.position() >= asked,
      };
    },
  };
}
