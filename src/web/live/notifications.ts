import { navigate } from 'wouter/use-browser-location';
import type { Output } from '../../protocol/api.ts';
import type { Message } from '../../protocol/resources.ts';
import { channelPath, messagePath } from '../shell/paths.ts';
import { authorOf } from '../timeline/quote.tsx';
import { createStored } from '../ui/stored.ts';

const REMEMBERED = 100;

export const muted = createStored('muster.muted', false);
/** A message comes again whenever it changes, and to each tab. */
const announced = createStored<string[]>('muster.announced', []);

/** Phones show notifications only from a service worker. */
export const canNotify = (): boolean => 'Notification' in window && !/Android/.test(navigator.userAgent);

/** Shows a notification for an unread mention of the reader, once, unless they are looking at its channel. */
export function announce(message: Message, { account, channels }: Output<'me'>): void {
  const { id, channel, order, mentions, text } = message;
  const readUpTo = channels.find(({ name }) => name === channel)?.readUpTo ?? 0;
  if (!mentions.includes(account.handle) || order <= readUpTo || announced.get().includes(id)) return;
  announced.set([...announced.get(), id].slice(-REMEMBERED));

  const isLooking = !document.hidden && document.hasFocus() && location.pathname === channelPath(channel);
  if (isLooking || muted.get() || !canNotify() || Notification.permission !== 'granted') return;
  const notification = new Notification(`${authorOf(message)} in #${channel}`, {
    body: text.slice(0, 300),
    tag: id,
  });
  notification.addEventListener('click', () => {
    focus();
    navigate(messagePath(channel, id));
    notification.close();
  });
}
