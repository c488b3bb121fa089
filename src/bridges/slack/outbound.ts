// From the hub to Slack. A message is read when its turn comes, so a card that changed ten times is sent once.

import type { Client } from '../../client/client.ts';
import { SECOND } from '../../protocol/limits.ts';
import type { Message } from '../../protocol/resources.ts';
import { derivedId } from '../../system/ids.ts';
import { CLOCK_ERROR } from './catch-up.ts';
import { ifRefused } from './failures.ts';
import type { Job } from './lanes.ts';
import type { Parts } from './parts.ts';
import type { Pair } from './state.ts';
import { toSlack } from './to-slack.ts';

/** Slack takes a post a second in each channel, and 50 updates a minute in all. */
const REST = { post: SECOND, update: 1.25 * SECOND };

export function createOutbound({ as, slack, settings, state }: Parts): () => Job[] {
  /** Whose view of the channel this place gets, if it still gets any. */
  async function readerOf({ channel, place }: Pair) {
    await settings.refresh();
    const person = settings.handleOf(place);
    if (person) return { hub: as(person), direct: true };
    const link = settings.links().find((each) => each.channel === channel && each.slackChannel === place);
    return link && (await settings.holds(link)) ? { hub: as(link.by), direct: false } : null;
  }

  /** A follow-up has a thread of its own, where replies steer it and not the task that named it. */
  function threadOf({ id, kind, replyTo }: Message, place: string): string | null {
    const standsForRequest = kind === 'notice' && id.startsWith('m');
    return replyTo === null || standsForRequest ? null : (state.pair({ id: replyTo, place })?.thread ?? null);
  }

  /** An earlier attempt may have arrived without its answer. */
  async function post(pair: Pair, message: Message, text: string, direct: boolean): Promise<Pair> {
    const channel = direct ? await slack.directChannel(pair.place) : pair.place;
    const thread = direct ? null : threadOf(message, pair.place);
    const found =
      pair.attempted === null
        ? undefined
        : await slack.find(channel, thread, pair.id, pair.attempted - CLOCK_ERROR);
    const attempt = { ...pair, attempted: pair.attempted ?? Date.now() };
    state.save(attempt);
    const ts = found ?? (await slack.post(channel, thread, text, pair.id));
    const leads = message.task?.cards.some((card) => card.message === pair.id && card.role === 'lead');
    const digest = found ? null : derivedId(14, text);
    return { ...attempt, ts, thread: thread ?? ts, leads: Number(leads ?? false), digest };
  }

  async function sendFiles(pair: Pair, { attachments }: Message, hub: Client): Promise<void> {
    for (const [index, { id, name, size, viewOnce }] of attachments.entries()) {
      if (index < pair.files || viewOnce || size === 0) continue;
      await hub
        .download({ attachment: id })
        .then((bytes) => slack.upload(pair.place, String(pair.thread), name, bytes))
        .catch(ifRefused(null));
      state.save({ ...pair, files: index + 1 });
    }
  }

  async function show(pair: Pair): Promise<number | void> {
    // One that fails again and again must not hold up the other updates.
    if (pair.ts !== null) state.shown(pair, 0);
    const reader = await readerOf(pair);
    if (!reader) return state.shown(pair);
    const { hub, direct } = reader;
    const message = await hub.call('message', { message: pair.id });
    const text = toSlack(message, settings.all().url, { direct });
    const digest = derivedId(14, text);

    const isChanged = pair.ts !== null && pair.digest !== digest && !direct;
    if (isChanged) await slack.update(pair.place, String(pair.ts), text);
    const sent = pair.ts === null ? await post(pair, message, text, direct) : { ...pair, digest };
    state.save(sent);
    await sendFiles(sent, message, hub);
    // What was found may be out of date, so it stays due.
    if (sent.digest !== null) state.shown(pair, message.revision);
    return pair.ts === null ? REST.post : isChanged ? REST.update : 0;
  }

  // A message that is on its way to the hub must not come back as new, and its card needs its thread.
  return () =>
    state
      .due()
      .filter(({ place }) => !state.isPosting(place))
      .map((pair) => ({
        lane: pair.ts === null ? `To ${pair.place}` : 'Updates',
        run: () => show(pair),
        drop: () => state.shown(pair),
      }));
}
