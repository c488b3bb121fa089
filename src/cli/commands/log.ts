import type { Client } from '../../client/client.ts';
import type { Message } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, readPages } from '../hub.ts';
import { tellConnection } from '../show/connection.ts';
import { type Line, localTime, print, printJson, styled, tell } from '../terminal.ts';
import { wrongUsage } from '../values.ts';

const attachmentLine = ({ id, name, size, viewOnce, deleted }: Message['attachments'][number]): Line => [
  '  ',
  styled(
    'dim',
    [`attached: ${id}`, name, `${size} bytes`, viewOnce && 'view-once', deleted && 'gone']
      .filter(Boolean)
      .join('  '),
  ),
];

function messageLines({
  at,
  author,
  id,
  replyTo,
  steering,
  task,
  text,
  edited,
  attachments,
}: Message): Line[] {
  const details = [
    localTime(at),
    id,
    task && `task ${task.id}`,
    replyTo && `reply to ${replyTo}`,
    steering,
    edited && 'edited',
  ];
  return [
    [styled('bold', author), '  ', styled('dim', details.filter(Boolean).join('  '))],
    ...(text === '' ? [] : [['  ', text]]),
    ...attachments.map(attachmentLine),
  ];
}

export async function search(
  { home }: Context,
  query: string,
  { channel, limit: most }: { channel?: string; limit: number },
): Promise<Answer> {
  const hub = hubOf(home);
  const found = await readPages<Message>(most, async (limit, last) => {
    const { messages, more, complete } = await hub.call('search', {
      query,
      channel,
      limit,
      before: last?.order,
    });
    if (!complete && !last) tell('The hub is still indexing its history, so newer messages may be missing.');
    return { items: messages, more };
  });
  const lines = found.flatMap((message) => [styled('cyan', `#${message.channel}`), ...messageLines(message)]);
  return { value: found, lines: found.length > 0 ? lines : ['Nothing was found.'] };
}

/** The oldest of them, so that the mark passes none that was not shown. */
async function unread(hub: Client, channel: string, most: number): Promise<Answer> {
  const { readUpTo = 0 } = (await hub.call('me', {})).channels.find(({ name }) => name === channel) ?? {};
  const value = await readPages<Message>(most, async (limit, last) => {
    const { messages, more } = await hub.call('messages', { channel, limit, after: last?.order ?? readUpTo });
    return { items: messages, more };
  });
  await hub.call('markRead', { channel, upTo: value.at(-1)?.order ?? readUpTo });
  return {
    value,
    lines: value.length > 0 ? value.flatMap(messageLines) : [`You have read all of #${channel}.`],
  };
}

export async function log(
  { home, json }: Context,
  channel: string,
  options: { follow?: boolean; unread?: boolean; limit: number },
): Promise<Answer | void> {
  const hub = hubOf(home);
  if (options.unread && options.follow) wrongUsage('Give --unread or --follow, and not both.');
  if (options.unread) return unread(hub, channel, options.limit);
  let after: number | undefined;
  const newestFirst = await readPages<Message>(options.limit, async (limit, last) => {
    const { messages, more, position } = await hub.call('messages', { channel, limit, before: last?.order });
    after ??= position;
    return { items: messages.toReversed(), more };
  });
  const history = newestFirst.toReversed();
  if (history.length === 0 && !json) tell(`#${channel} has no messages yet.`);
  if (!options.follow) return { value: history, lines: history.flatMap(messageLines) };

  const shown = new Map<string, Pick<Message, 'revision' | 'text' | 'steering'>>();
  const show = (message: Message) => {
    const { id, revision, text, steering } = message;
    const before = shown.get(id);
    if (before && before.revision >= revision) return;
    shown.set(id, { revision, text, steering });
    if (json) printJson(message);
    else if (before?.text !== text || before.steering !== steering) print(messageLines(message));
  };
  history.forEach(show);
  const { follow } = await import('../../client/feed.ts');
  await follow(hub, {
    after,
    channel,
    signal: new AbortController().signal,
    onConnection: tellConnection,
    onEvent(event) {
      if (event.type === 'message') show(event.message);
    },
  });
}
