import type { Message } from '../../protocol/resources.ts';
import type { Answer, Context } from '../command.ts';
import { hubOf, readPages } from '../hub.ts';
import { tellConnection } from '../show/connection.ts';
import { type Line, localTime, print, printJson, styled, tell } from '../terminal.ts';

function messageLines({ at, author, id, replyTo, steering, task, text }: Message): Line[] {
  const details = [localTime(at), id, task && `task ${task.id}`, replyTo && `reply to ${replyTo}`, steering];
  return [
    [styled('bold', author), '  ', styled('dim', details.filter(Boolean).join('  '))],
    ['  ', text],
  ];
}

export async function log(
  { home, json }: Context,
  channel: string,
  options: { follow?: boolean; limit: number },
): Promise<Answer | void> {
  const hub = hubOf(home);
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
