import type { Card, FeedEvent, Message } from '../../protocol/resources.ts';
import type { Activity } from '../../protocol/session.ts';
import { appendActivity } from '../card/activity.ts';
import { cardIn, isRunning } from '../card/states.ts';

/** However far one scrolls. `strays` are known messages outside the stretch that is shown. */
export const KEPT = { shown: 200, strays: 100, liveCards: 50 };

/** Every message whose `order` lies from `from` to `to`. The ends of the channel are infinite. */
export interface Stretch {
  from: number;
  to: number;
}

/** What a page knows of a channel's messages. Pages and events may come in any order, and twice. */
export interface History extends Stretch {
  known: ReadonlyMap<string, Message>;
  /** The highest revision that was let go. A page from before it may lack that change. */
  forgotten: number;
  /** By card. */
  activity: ReadonlyMap<string, readonly Activity[]>;
}

export interface HistoryPage extends Stretch {
  type: 'page';
  messages: Message[];
  position: number;
  /** It takes the place of what is shown, rather than adding to it. */
  jumps: boolean;
}

export const UNREAD: History = {
  known: new Map(),
  from: Infinity,
  to: -Infinity,
  forgotten: 0,
  activity: new Map(),
};

export const isOutdated = (page: HistoryPage, { forgotten }: History): boolean => page.position < forgotten;

/** `reading` is the `order` that the reader looks at. What lies furthest from it is let go first. */
export function learn(history: History, event: FeedEvent | HistoryPage, reading = Infinity): History {
  switch (event.type) {
    case 'page': {
      const adjoins = event.from <= history.to && event.to >= history.from;
      if (isOutdated(event, history) || !(event.jumps || adjoins)) return history;
      const { from, to } = event.jumps
        ? event
        : { from: Math.min(history.from, event.from), to: Math.max(history.to, event.to) };
      return bounded({ ...merge(history, event.messages), from, to }, reading);
    }
    case 'message':
      return bounded(merge(history, [event.message]), reading);
    case 'activity': {
      // Activity can overtake the news that its card has started, and trail the news that it has ended.
      const message = history.known.get(event.card);
      const card = message && cardIn(message);
      if (hasEnded(card) && card?.state !== 'pr-open') return history;
      const lines = appendActivity(history.activity.get(event.card) ?? [], event.activity);
      const others = [...history.activity].filter(([id]) => id !== event.card).slice(1 - KEPT.liveCards);
      return { ...history, activity: new Map(others).set(event.card, lines) };
    }
    case 'channel':
    case 'position':
      return history;
  }
}

/** An old card that changes is known before the messages around it are, and is held back until then. */
export const unbroken = (known: History['known'], { from, to }: Stretch): Message[] =>
  [...known.values()]
    .filter(({ order }) => order >= from && order <= to)
    .toSorted((a, b) => a.order - b.order);

function bounded(history: History, reading: number): History {
  const all = unbroken(history.known, history);
  const before = all.filter(({ order }) => order < reading).length;
  const start = Math.max(0, Math.min(before - KEPT.shown / 2, all.length - KEPT.shown));
  const end = start + KEPT.shown;
  const from = (start > 0 ? all[start]?.order : undefined) ?? history.from;
  const to = (end < all.length ? all[end - 1]?.order : undefined) ?? history.to;

  const surplus = [...history.known.values()]
    .filter(({ order }) => order < from || order > to)
    .toSorted((a, b) => b.revision - a.revision)
    .slice(KEPT.strays);
  const known = new Map(history.known);
  for (const { id } of surplus) known.delete(id);
  return { ...history, known, from, to, forgotten: Math.max(history.forgotten, surplus[0]?.revision ?? 0) };
}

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
