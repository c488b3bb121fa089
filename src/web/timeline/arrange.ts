import type { Message } from '../../protocol/resources.ts';
import { cardIn } from '../card/states.ts';

const RUN_OF_MESSAGES = 5 * 60_000;

export interface Line {
  message: Message;
  startsDay: boolean;
  /** A share, which stands under its lead's card. */
  nested: boolean;
  /** It goes on from the message before it, and needs no heading. */
  continues: boolean;
  /** It needs a line that says what it replies to. */
  quotes: boolean;
}

export const dayOf = (at: string | number): string => new Date(at).toDateString();

/** Messages in the order in which they are shown: by time, but each share under its lead. */
export function arrange(messages: readonly Message[]): Line[] {
  const groups: [Message, ...Message[]][] = [];
  const leads = new Map<string | undefined, Message[]>();
  for (const message of messages) {
    const role = cardIn(message)?.role;
    const lead = role === 'share' ? leads.get(message.task?.id) : undefined;
    const group: [Message] = [message];
    if (lead) lead.push(message);
    else groups.push(group);
    if (role === 'lead') leads.set(message.task?.id, group);
  }
  return groups.flatMap(([message, ...shares], index) => {
    const previous = groups[index - 1]?.[0];
    const startsDay = !previous || dayOf(previous.at) !== dayOf(message.at);
    return [
      {
        message,
        startsDay,
        nested: false,
        continues: !startsDay && continues(previous, message),
        quotes: message.replyTo !== null && (message.kind === 'text' || !follows(previous, message)),
      },
      ...shares.map((share) => ({
        message: share,
        startsDay: false,
        nested: true,
        continues: false,
        quotes: false,
      })),
    ];
  });
}

const follows = (previous: Message | undefined, { replyTo }: Message) =>
  previous?.id === replyTo ||
  previous?.task?.message === replyTo ||
  (previous?.kind !== 'text' && previous?.replyTo === replyTo);

const continues = (previous: Message, message: Message) =>
  previous.kind === 'text' &&
  message.kind === 'text' &&
  previous.author === message.author &&
  previous.replyTo === null &&
  message.replyTo === null &&
  Date.parse(message.at) - Date.parse(previous.at) < RUN_OF_MESSAGES;
