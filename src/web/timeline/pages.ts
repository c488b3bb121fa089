// Reads stretches of a channel's history.

import type { Client } from '../../client/client.ts';
import type { HistoryPage } from './history.ts';

export async function readBefore(
  client: Client,
  channel: string,
  before: number,
  signal: AbortSignal,
): Promise<HistoryPage> {
  const jumps = before === Infinity;
  const page = await client.call('messages', { channel, before: jumps ? undefined : before }, signal);
  const from = (page.more ? page.messages[0]?.order : undefined) ?? -Infinity;
  return { type: 'page', ...page, from, to: before, jumps };
}

export async function readAfter(
  client: Client,
  channel: string,
  after: number,
  signal: AbortSignal,
): Promise<HistoryPage> {
  const page = await client.call('messages', { channel, after }, signal);
  const to = (page.more ? page.messages.at(-1)?.order : undefined) ?? Infinity;
  return { type: 'page', ...page, from: after, to, jumps: false };
}

/** Orders are whole numbers, so the two halves meet without a gap. */
export async function readAround(
  client: Client,
  channel: string,
  order: number,
  signal: AbortSignal,
): Promise<HistoryPage> {
  const [earlier, later] = await Promise.all([
    readBefore(client, channel, order + 1, signal),
    readAfter(client, channel, order, signal),
  ]);
  return {
    type: 'page',
    messages: [...earlier.messages, ...later.messages],
    position: Math.min(earlier.position, later.position),
    from: earlier.from,
    to: later.to,
    jumps: true,
  };
}
