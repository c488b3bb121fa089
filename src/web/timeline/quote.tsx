import type { Message } from '../../protocol/resources.ts';
import { cardIn, titleOf } from '../card/states.ts';

export const authorOf = (message: Message): string =>
  message.kind === 'text' ? message.author : (cardIn(message)?.agentDisplayName ?? 'Muster');

function gistOf(message: Message): string {
  const card = cardIn(message);
  if (card) return titleOf(card);
  return message.text.slice(0, 200) || message.attachments.map(({ name }) => name).join(', ');
}

/** One line that recalls a message. */
export function Quote({ message }: { message: Message | undefined }) {
  if (!message) return <span className="clip">An earlier message</span>;
  return (
    <span className="clip">
      <b>
        <bdi>{authorOf(message)}</bdi>
      </b>{' '}
      {gistOf(message)}
    </span>
  );
}
