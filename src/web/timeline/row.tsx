import { CheckCheck, CircleSlash, Clock, Info, Reply } from 'lucide-react';
import { memo } from 'react';
import type { Message, ProjectView } from '../../protocol/resources.ts';
import type { Activity } from '../../protocol/session.ts';
import { CardView } from '../card/card.tsx';
import { cardIn } from '../card/states.ts';
import { Avatar } from '../ui/avatar.tsx';
import type { Names } from '../ui/highlight.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Prose } from '../ui/prose.tsx';
import { authorOf, Quote } from './quote.tsx';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

const RECEIPTS = {
  pending: { Icon: Clock, tone: 'idle', label: 'Pending: the agent has not read this yet' },
  delivered: { Icon: CheckCheck, tone: 'good', label: 'Delivered to the agent' },
  missed: { Icon: CircleSlash, tone: 'warn', label: 'Missed: the work ended first' },
};

interface Props {
  message: Message;
  /** What it replies to, where that has been read. */
  parent: Message | undefined;
  followsParent: boolean;
  /** It goes on from the message before it, and needs no heading. */
  continues: boolean;
  activity: readonly Activity[] | undefined;
  names: Names;
  projects: ProjectView[];
  isAdmin: boolean;
  onReply: (message: string) => void;
  /** The reader opened something long, and will want to read it from its top. */
  onExpand: () => void;
}

export const Row = memo(function Row(props: Props) {
  const { message, parent, followsParent, continues, names, onReply } = props;
  const { id, kind, task } = message;
  const card = cardIn(message);
  const quotes = message.replyTo !== null && (kind === 'text' || !followsParent);
  return (
    <article id={id} className="row" data-kind={kind} data-continues={continues} tabIndex={-1}>
      {quotes && <ReplyLine parent={parent} />}
      {!continues && <Heading message={message} />}
      <div className="row-body">
        {kind === 'text' && <Markdown text={message.text} names={names} />}
        {kind === 'notice' && (
          <p className="plain">
            <Prose text={message.text} />
          </p>
        )}
        {task && card && (
          <CardView
            task={task}
            card={card}
            activity={props.activity}
            projects={props.projects}
            isAdmin={props.isAdmin}
            onReply={() => onReply(id)}
            onExpand={props.onExpand}
          />
        )}
        {message.steering && <Receipt steering={message.steering} />}
      </div>
      {kind === 'text' && (
        <button
          type="button"
          className="icon-button row-reply"
          aria-label={`Reply to ${message.author}`}
          title="Reply"
          onClick={() => onReply(id)}
        >
          <Reply />
        </button>
      )}
    </article>
  );
});

function Heading({ message }: { message: Message }) {
  const agent = cardIn(message)?.agentName;
  const at = new Date(message.at);
  return (
    <>
      {message.kind === 'text' || agent ? (
        <Avatar name={agent ?? message.author} agent={Boolean(agent)} />
      ) : (
        <span className="avatar system" aria-hidden>
          <Info />
        </span>
      )}
      <header className="row-heading">
        <bdi className="row-author clip">{authorOf(message)}</bdi>
        {agent && <span className="clip">@{agent}</span>}
        <time dateTime={message.at} title={at.toLocaleString()}>
          {clock.format(at)}
        </time>
      </header>
    </>
  );
}

function ReplyLine({ parent }: { parent: Message | undefined }) {
  return (
    <button
      type="button"
      className="row-parent"
      disabled={!parent}
      onClick={() => parent && document.getElementById(parent.id)?.focus()}
    >
      <Quote message={parent} />
    </button>
  );
}

function Receipt({ steering }: { steering: keyof typeof RECEIPTS }) {
  const { Icon, tone, label } = RECEIPTS[steering];
  return (
    <p className="receipt" data-tone={tone}>
      <Icon /> {label}
    </p>
  );
}
