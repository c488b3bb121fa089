// A row takes the focus and its keys, as an article in a feed does.
/* oxlint-disable jsx-a11y/no-noninteractive-element-interactions, jsx-a11y/no-noninteractive-tabindex */
import { Check, CheckCheck, CircleSlash, Clock, Info, Link2, Pencil, Reply } from 'lucide-react';
import { type KeyboardEvent, memo, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { Message, ProjectView } from '../../protocol/resources.ts';
import type { Activity } from '../../protocol/session.ts';
import { Attachments } from '../attachments/attachments.tsx';
import { CardView } from '../card/card.tsx';
import { FollowUps } from '../card/follow-ups.tsx';
import { cardIn } from '../card/states.ts';
import { focusComposer } from '../composer/draft.ts';
import { useMessage } from '../session/reads.ts';
import { messagePath } from '../shell/paths.ts';
import { Avatar } from '../ui/avatar.tsx';
import type { Names } from '../ui/highlight.ts';
import { focusNext, onPlainKey } from '../ui/keys.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Moment } from '../ui/moment.tsx';
import { Prose } from '../ui/prose.tsx';
import type { Line } from './arrange.ts';
import { Editor } from './editor.tsx';
import { authorOf, Quote } from './quote.tsx';

const RECEIPTS = {
  pending: { Icon: Clock, tone: 'idle', label: 'Pending: the agent has not read this yet' },
  delivered: { Icon: CheckCheck, tone: 'good', label: 'Delivered to the agent' },
  missed: { Icon: CircleSlash, tone: 'warn', label: 'Missed: the work ended first' },
};

interface Props extends Omit<Line, 'startsDay'> {
  /** What it replies to, where that has been read. */
  parent: Message | undefined;
  /** A link has led to it. */
  found: boolean;
  /** The last row is a stop for the Tab key, and the arrow keys lead on from there. */
  last: boolean;
  activity: readonly Activity[] | undefined;
  names: Names;
  projects: ProjectView[];
  isAdmin: boolean;
  onReply: (message: string) => void;
  /** The reader opened something long, and will want to read it from its top. */
  onExpand: () => void;
}

export const Row = memo(function Row(props: Props) {
  const { message, continues, names } = props;
  const { id, kind, task, text, replyTo } = message;
  const row = useRef<HTMLElement>(null);
  const [editing, setEditing] = useState(false);
  const card = cardIn(message);
  const reply = kind === 'text' || card ? () => props.onReply(id) : undefined;
  const edit = kind === 'text' && message.author === names.reader ? () => setEditing(true) : undefined;

  function onKeyDown(event: KeyboardEvent) {
    const { target, currentTarget } = event;
    if (target !== currentTarget) return;
    onPlainKey(event, {
      ArrowUp: () => focusNext(currentTarget, '.row', -1),
      ArrowDown: () => focusNext(currentTarget, '.row', 1) || focusComposer(),
      Escape: focusComposer,
      r: reply,
      e: edit,
    });
  }

  return (
    <article
      ref={row}
      id={id}
      className="row"
      data-kind={kind}
      data-continues={continues}
      data-nested={props.nested}
      data-found={props.found}
      data-mentions={message.mentions.includes(names.reader)}
      tabIndex={props.last ? 0 : -1}
      onKeyDown={onKeyDown}
    >
      {props.quotes && replyTo && <ReplyLine channel={message.channel} id={replyTo} known={props.parent} />}
      {!continues && <Heading message={message} />}
      <div className="row-body">
        {kind === 'text' && !editing && text !== '' && <Markdown text={text} names={names} />}
        {editing && (
          <Editor
            message={message}
            onDone={() => {
              row.current?.focus();
              setEditing(false);
            }}
          />
        )}
        {message.edited && !editing && <small className="faint">Edited</small>}
        {kind === 'notice' && (
          <p className="plain">
            <Prose text={text} />
          </p>
        )}
        {kind === 'follow-ups' && task && <FollowUps task={task} />}
        {task && card && (
          <CardView
            task={task}
            card={card}
            activity={props.activity}
            projects={props.projects}
            isAdmin={props.isAdmin}
            onReply={() => props.onReply(id)}
            onExpand={props.onExpand}
          />
        )}
        {message.attachments.length > 0 && <Attachments files={message.attachments} reader={names.reader} />}
        {message.steering && <Receipt steering={message.steering} />}
      </div>
      {!editing && <Tools message={message} onReply={kind === 'text' ? reply : undefined} onEdit={edit} />}
    </article>
  );
});

function Heading({ message }: { message: Message }) {
  const agent = cardIn(message)?.agentName;
  return (
    <>
      <AuthorAvatar message={message} />
      <header className="row-heading">
        <bdi className="row-author clip">{authorOf(message)}</bdi>
        {agent && <span className="clip">@{agent}</span>}
        <Moment at={message.at} timeOnly />
      </header>
    </>
  );
}

export function AuthorAvatar({ message }: { message: Message }) {
  const agent = cardIn(message)?.agentName;
  return message.kind === 'text' || agent ? (
    <Avatar name={agent ?? message.author} agent={Boolean(agent)} />
  ) : (
    <span className="avatar system" aria-hidden>
      <Info />
    </span>
  );
}

function Tools({
  message,
  onReply,
  onEdit,
}: {
  message: Message;
  onReply?: () => void;
  onEdit?: () => void;
}) {
  const [copied, setCopied] = useState(false);
  const copy = () =>
    void navigator.clipboard
      .writeText(location.origin + messagePath(message.channel, message.id))
      .then(() => setCopied(true));
  const tools = [
    { label: `Reply to ${message.author}`, Icon: Reply, act: onReply },
    { label: 'Edit', Icon: Pencil, act: onEdit },
    { label: copied ? 'Copied' : 'Copy link', Icon: copied ? Check : Link2, act: copy },
  ];
  return (
    <div className="row-tools">
      {tools.map(
        ({ label, Icon, act }, index) =>
          act && (
            <button
              key={index}
              type="button"
              className="icon-button"
              aria-label={label}
              title={label}
              onClick={act}
              onBlur={() => setCopied(false)}
            >
              <Icon />
            </button>
          ),
      )}
    </div>
  );
}

function ReplyLine({ channel, id, known }: { channel: string; id: string; known: Message | undefined }) {
  const fetched = useMessage(known ? null : id).data;
  return (
    <Link href={messagePath(channel, id)} replace className="row-parent">
      <Quote message={known ?? fetched} />
    </Link>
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
