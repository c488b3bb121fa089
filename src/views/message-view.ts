import { currentCard } from '../machines/card.ts';
import type { Quote } from '../protocol/context.ts';
import { cardOf, messageOf, splitAddress, taskOfPart } from '../protocol/ids.ts';
import type { FollowUp, Message } from '../protocol/resources.ts';
import { quoted } from '../rules/quote.ts';
import { isoTime, type Reader, stateOf } from './card-view.ts';
import { attachedTo, type MessageRow } from './queries.ts';
import { showTask } from './task-view.ts';

const taskOfRow = ({ part }: MessageRow, { snapshots }: Reader) =>
  part === null ? undefined : snapshots.task(taskOfPart(splitAddress(part).id));

function followUpLine(
  { number, title, brief, state, task, reason, sendable }: FollowUp,
  parent: string,
): string {
  if (state === 'opened') return `${number}. Opened as ${String(task)}: ${title}`;
  const send = sendable ? `\nTo send it: muster task follow-up ${parent} ${number}` : '';
  return `${number}. ${reason === null ? 'Written down:' : `Refused. ${reason}`}\n${quoted(brief)}${send}`;
}

/** The message that stands for the request of a schedule's run or of a follow-up ends with what was asked. */
async function textOf(row: MessageRow, reader: Reader): Promise<string> {
  const task = row.kind === 'notice' ? taskOfRow(row, reader)?.context : undefined;
  return task && row.id === messageOf(task.id)
    ? `${row.text}\n${await reader.text(task.request.brief.text)}`
    : row.text;
}

export async function showMessage(row: MessageRow, reader: Reader): Promise<Message> {
  const { id, channel, revision, kind, author, replyTo, steering } = row;
  const message = {
    id,
    channel,
    order: row.place,
    revision,
    at: isoTime(row.at),
    kind,
    author,
    text: await textOf(row, reader),
    edited: row.edited !== null,
    mentions: JSON.parse(row.mentions ?? '[]') as string[],
    attachments: attachedTo(row),
    replyTo,
    steering,
  };
  const part = kind === 'card' || kind === 'follow-ups' ? taskOfRow(row, reader) : undefined;
  if (!part) return { ...message, task: null };

  const task = await showTask(part, reader);
  if (kind === 'follow-ups')
    return {
      ...message,
      text: ['Follow-ups', ...task.followUps.map((each) => followUpLine(each, task.id))].join('\n'),
      task,
    };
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

/** All that a reader of the channel sees of a message, as plain text. It never holds an instruction. */
export async function spellOut(row: MessageRow, reader: Reader, { brief = false } = {}): Promise<Quote> {
  const said = { author: row.author, at: isoTime(row.at) };
  if (row.kind === 'follow-ups') return { ...said, text: (await showMessage(row, reader)).text };
  const part = row.kind === 'card' ? reader.snapshots.part(String(row.part)) : undefined;
  const card = part?.context.lease.cards.find(({ number }) => cardOf(part.context.id, number) === row.id);
  if (!part || !card) {
    const files = attachedTo(row).map(({ name }) => `(attached: ${name})`);
    return { ...said, text: [await textOf(row, reader), ...files].filter(Boolean).join('\n') };
  }
  const { request, lease } = part.context;
  const lines = [
    `Its card for: ${brief ? request.title : (await reader.text(request.brief.text)) || request.title}`,
    ...(brief ? [] : card.milestones.map((text) => `- ${text}`)),
    [card === currentCard(lease.cards) ? stateOf(part) : 'handed-over', lease.reason]
      .filter(Boolean)
      .join(': '),
    card.result && (await reader.text(card.result)),
  ];
  return { ...said, author: card.agentName ?? row.author, text: lines.filter(Boolean).join('\n') };
}
