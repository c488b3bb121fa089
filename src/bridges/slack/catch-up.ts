import { MINUTE } from '../../protocol/limits.ts';
import type { SlackLink } from '../../protocol/slack.ts';
import type { Parts } from './parts.ts';
import { Said, timeOf } from './said.ts';
import { KEPT } from './state.ts';

/** Between this computer's clock and Slack's. */
export const CLOCK_ERROR = 5 * MINUTE;

/** Slack keeps no events for a bridge that is away, so what was said meanwhile is read from its history. */
export async function catchUp({ slack, settings, state }: Parts, link: SlackLink): Promise<void> {
  const { slackChannel: channel } = link;
  if (!(await settings.holds(link))) return;
  const began = Date.now();
  const lastRead = state.mark('read', channel) ?? 0;
  const since = Math.max(Date.parse(link.since), lastRead - CLOCK_ERROR, began - KEPT.missed);

  // An old message can have new replies.
  const firsts = await slack.messages(channel, null, began - KEPT.pair);
  const found = [...firsts];
  for (const { ts, latest_reply: latest } of firsts)
    if (ts && latest && timeOf(latest) >= since) found.push(...(await slack.messages(channel, ts, since)));
  for (const message of found) {
    const { data: said } = Said.safeParse({ ...message, channel });
    if (said && timeOf(said.ts) >= since) state.hear(said);
  }
  state.setMark('read', channel, began);
}
