import { splitAddress, taskOfPart } from '../protocol/ids.ts';
import type { Message } from '../protocol/resources.ts';
import type { MessageRow } from './queries.ts';
import { isoTime, type Reader } from './card-view.ts';
import { showTask } from './task-view.ts';

export async function showMessage(row: MessageRow, reader: Reader): Promise<Message> {
  const { id, channel, revision, kind, author, text, replyTo, steering } = row;
  const message = {
    id,
    channel,
    order: row.place,
    revision,
    at: isoTime(row.at),
    kind,
    author,
    text,
    replyTo,
    steering,
  };
  const part =
    kind === 'card' && row.part !== null
      ? reader.snapshots.task(taskOfPart(splitAddress(row.part).id))
      : undefined;
  if (!part) return { ...message, task: null };

  const task = await showTask(part, reader);
  const card = task.cards.find((each) => each.message === id);
  // Only the last cards of a task that changed hands very often are kept.
  if (!card) return { ...message, kind: 'notice', text: 'An earlier attempt was handed over.', task: null };
  const detail = card.reason ?? card.result ?? card.milestones.at(-1);
  return {
    ...message,
    author: card.agentName?.split('/')[0] ?? author,
    text: detail ? `${card.state}: ${detail}` : card.state,
    task,
  };
}
