import { unlessMissing } from '../bus/blobs.ts';
import { currentCard } from '../machines/card.ts';
import { repliesIn } from '../machines/lease.ts';
import { Part } from '../machines/part.ts';
import type { Context, Enclosure } from '../protocol/context.ts';
import { cardOf, messageOf, taskOfPart } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { fitConversation } from '../rules/conversation.ts';
import type { Reader } from '../views/card-view.ts';
import { spellOut } from '../views/message-view.ts';
import { attachedTo, type MessageRow } from '../views/queries.ts';
import type { Views } from '../views/views.ts';

const AROUND = 5;

/** What goes along with a task as information. It is the channel as it stood when the task was asked for. */
export function createContexts(views: Views, reader: Reader) {
  function enclose(
    rows: (MessageRow | undefined)[],
    from: Enclosure['from'],
  ): Pick<Context, 'enclosures' | 'gaps'> {
    const found: Pick<Context, 'enclosures' | 'gaps'> = { enclosures: [], gaps: [] };
    for (const { id, name, mediaType, size, viewOnce } of rows.flatMap(attachedTo)) {
      const content = views.attachment(id)?.record.blob;
      if (viewOnce) found.gaps.push(`The attachment ${name} is view-once, so no agent opens it.`);
      else if (typeof content === 'object') found.enclosures.push({ name, mediaType, size, from, content });
      else found.gaps.push(`The attachment ${name} is no longer on the hub.`);
    }
    return found;
  }

  const read = (row: MessageRow, brief: boolean) => spellOut(row, reader, { brief }).catch(unlessMissing);

  async function ofTask({ id, request: { channel, earlier } }: Part): Promise<Context> {
    const own = views.message(messageOf(taskOfPart(id)));
    const replied = own?.replyTo ? views.message(own.replyTo) : undefined;
    const end = own?.place ?? 0;
    const around = replied
      ? [...views.history(channel, replied.place, AROUND), ...views.later(channel, replied.place, AROUND)]
      : [];
    // A fresh session needs what the task that it goes on from had reached, whichever card was replied to.
    const before = earlier && views.snapshots.task(earlier.task)?.context;
    const reached = before
      ? views.message(cardOf(before.id, currentCard(before.lease.cards).number))
      : undefined;
    const rows = new Map(
      [...(reached ? [reached] : []), ...around, ...views.history(channel, end, LIMITS.contextMessages)].map(
        (row) => [row.place, row],
      ),
    );
    const wanted = [...rows.values()].filter((row) => row.place < end && row.id !== replied?.id);

    const whole = replied ? await read(replied, false) : null;
    const quotes = await Promise.all(wanted.map((row) => read(row, row.id !== reached?.id)));
    const readable = quotes.flatMap((quote, index) =>
      quote ? { ...quote, place: Number(wanted[index]?.place) } : [],
    );
    const { repliedTo, kept, leftOut } = fitConversation(whole, readable);

    // A card stands for its task, and so brings what was attached to the request.
    const asked = replied?.kind === 'card' && replied.replyTo ? views.message(replied.replyTo) : undefined;
    const files = [enclose([own], 'own'), enclose([replied, asked], 'replied-to')];
    const enclosures = files.flatMap((each) => each.enclosures);
    if (whole && whole.text !== repliedTo?.text)
      enclosures.push({
        name: 'whole-message.txt',
        mediaType: null,
        size: Buffer.byteLength(whole.text),
        from: 'replied-to',
        content: whole.text,
      });
    const unread = wanted.length - readable.length;
    return {
      repliedTo,
      conversation: kept.sort((a, b) => a.place - b.place),
      enclosures,
      gaps: [
        ...(replied && !whole ? ['The message that was replied to could not be read.'] : []),
        ...files.flatMap((each) => each.gaps),
        ...(unread > 0 ? [`${unread} of the conversation's messages could not be read.`] : []),
      ],
      leftOut,
    };
  }

  function ofReply({ lease }: Part, reply: string): Context {
    if (!repliesIn(lease.steering).some(({ message }) => message === reply))
      throw new Error(`${reply} is not a reply to this work.`);
    return { repliedTo: null, conversation: [], leftOut: 0, ...enclose([views.message(reply)], 'own') };
  }

  return async (part: Part, reply: string | null): Promise<Context> =>
    reply === null ? ofTask(part) : ofReply(part, reply);
}
