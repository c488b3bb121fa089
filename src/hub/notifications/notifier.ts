import { splitAddress, taskOfPart } from '../../protocol/ids.ts';
import { HOUR, MINUTE, SECOND } from '../../protocol/limits.ts';
import type { NotificationRecord } from '../../protocol/records.ts';
import { shorten } from '../../rules/shorten.ts';
import { escaped } from '../../rules/slack-markup.ts';
import type { NotificationRow } from '../../views/notifications.ts';
import type { MessageRow } from '../../views/queries.ts';
import type { Services } from '../services.ts';
import { postSigned } from './receiver.ts';

/** After each failed attempt. */
const PAUSES = [2 * SECOND, 10 * SECOND, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR, 12 * HOUR];
/** Longer than an attempt can take, after which its hub is taken to have died. */
const CLAIM = 30 * SECOND;
const AT_ONCE = 50;

/** Posts the notices that mention someone. Of several hubs, the one that first records an attempt makes it. */
export function createNotifier(services: Services): () => void {
  const { log, views } = services;
  const busy = new Set<string>();

  function bodyOf({ id, channel, part, text, mentions, at }: MessageRow): string {
    const link = `${services.url()}/c/${channel}#${id}`;
    return JSON.stringify({
      type: 'mention',
      timestamp: new Date(at).toISOString(),
      // For the incoming webhooks of chat services, to which <!channel> would be markup.
      text: `#${channel}: ${escaped(text)} ${link}`,
      data: {
        channel,
        task: taskOfPart(splitAddress(String(part)).id),
        message: text,
        mentions: JSON.parse(mentions ?? '[]') as string[],
        link,
      },
    });
  }

  async function attempt({
    id,
    channel,
    position,
    attempts: made,
    problem: before,
  }: NotificationRow): Promise<void> {
    const store = (outcome: Pick<NotificationRecord, 'due' | 'problem'>, after: number) =>
      log.append(`notification.${id}`, { type: 'notification', id, attempts: made + 1, ...outcome }, after);
    const claimed = await store({ due: services.now() + CLAIM, problem: before }, position);
    if (claimed === 'conflict') return;
    const target = views.snapshots.channel(channel)?.context.notifyTarget;
    const posting = target && postSigned(target, id, bodyOf(views.message(id) as MessageRow));
    const problem =
      (await posting?.then(
        () => null,
        ({ message }: Error) => shorten(message, 300),
      )) ?? null;
    const pause = problem === null ? undefined : PAUSES[made];
    await store({ due: pause === undefined ? null : services.now() + pause, problem }, claimed);
  }

  return () => {
    for (const row of views.notificationsDue(services.now(), AT_ONCE)) {
      if (busy.has(row.id) || busy.size >= AT_ONCE) continue;
      busy.add(row.id);
      // What the bus does not let it finish is due again.
      void attempt(row)
        .catch(() => {})
        .finally(() => busy.delete(row.id));
    }
  };
}
