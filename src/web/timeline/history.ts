import type { Output } from '../../protocol/api.ts';
import type { Card, FeedEvent, Message } from '../../protocol/resources.ts';
import type { Activity } from '../../protocol/session.ts';
import { appendActivity } from '../card/activity.ts';
import { cardIn, isRunning } from '../card/states.ts';

/** What a page knows of a channel's messages. Pages and events may come in any order, and twice. */
export interface History {
  known: ReadonlyMap<string, Message>;
  /** Every message from this `order` on is known. */
  from: number;
  /** By card. */
  activity: ReadonlyMap<string, readonly Activity[]>;
}

export type HistoryEvent = FeedEvent | ({ type: 'page' } & Output<'messages'>);

export const UNREAD: History = { known: new Map(), from: Infinity, activity: new Map() };

export function learn(history: History, event: HistoryEvent): History {
  switch (event.type) {
    case 'page': {
      const from = event.more ? (event.messages[0]?.order ?? Infinity) : -Infinity;
      return { ...merge(history, event.messages), from: Math.min(history.from, from) };
    }
    case 'message':
      return merge(history, [event.message]);
    case 'activity': {
      // Activity can overtake the news that its card has started, and trail the news that it has ended.
      const message = history.known.get(event.card);
      const card = message && cardIn(message);
      if (hasEnded(card) && card?.state !== 'pr-open') return history;
      const lines = appendActivity(history.activity.get(event.card) ?? [], event.activity);
      return { ...history, activity: new Map(history.activity).set(event.card, lines) };
    }
    case 'channel':
    case 'position':
      return history;
  }
}

/** An old card that changes is known before the messages after it are, and is held back until then. */
export const unbroken = (known: History['known'], from: number): Message[] =>
  [...known.values()].filter(({ order }) => order >= from).toSorted((a, b) => a.order - b.order);

const hasEnded = (card: Card | undefined) => card && card.state !== 'waiting' && !isRunning(card);

function merge(history: History, messages: readonly Message[]): History {
  const known = new Map(history.known);
  const activity = new Map(history.activity);
  for (const message of messages) {
    if (message.revision <= (known.get(message.id)?.revision ?? -1)) continue;
    known.set(message.id, message);
    if (hasEnded(cardIn(message))) activity.delete(message.id);
  }
  shareNewestTasks(known);
  return { ...history, known, activity };
}

/** Each card comes with a copy of its task, and not every card is sent again when the task changes. */
function shareNewestTasks(known: Map<string, Message>): void {
  const newest = new Map<string | undefined, Message>();
  for (const message of known.values())
    if (message.task && message.revision >= (newest.get(message.task.id)?.revision ?? -1))
      newest.set(message.task.id, message);
  for (const message of known.values()) {
    const { task, revision = -1 } = newest.get(message.task?.id) ?? {};
    if (task && task !== message.task && revision > message.revision && cardIn({ ...message, task }))
      known.set(message.id, { ...message, task });
  }
}
