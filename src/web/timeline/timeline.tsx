import './timeline.css';
import { ArrowDown, ArrowUp, LoaderCircle, X } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
import type { Channel } from '../../protocol/resources.ts';
import { ANYONE } from '../channel/agents.ts';
import { useDraftControl } from '../composer/draft.ts';
import { isFromOthers } from '../live/live.tsx';
import { useSession } from '../session/session.tsx';
import { badge } from '../ui/figures.ts';
import { arrange, dayOf } from './arrange.ts';
import { Row } from './row.tsx';
import type { LiveHistory } from './use-history.ts';
import { useReadMark } from './use-read-mark.ts';
import { useScroll } from './use-scroll.ts';

/** With fewer, the first of them is in view or nearly so. */
const MANY_UNREAD = 10;
const fullDay = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });

interface Props {
  channel: Channel;
  history: LiveHistory;
  /** Shown after the channel's last message. */
  children: ReactNode;
}

export function Timeline({ channel, history, children }: Props) {
  const { messages, arrival, loaded, hasEarlier, hasLater, reader } = history;
  const { scroller, content, pinned, onScroll, unpin } = useScroll(history);
  const missed = useReadMark(channel.name, messages, pinned && loaded);
  const [passed, setPassed] = useState<typeof missed>(null);
  const draft = useDraftControl(channel.name);

  const { handle } = useSession().me.account;
  const { members, projects } = channel;
  const names = useMemo(
    () => ({ reader: handle, known: [ANYONE, ...members.map((member) => member.handle)] }),
    [handle, members],
  );
  const lines = useMemo(() => arrange(messages), [messages]);
  const firstUnread =
    missed &&
    (!hasEarlier || (messages[0]?.order ?? 0) <= missed.after) &&
    messages.find((message) => message.order > missed.after && isFromOthers(message, handle));

  // Who came to answer a card keeps the composer.
  const focusRow = useEffectEvent((id: string | null) => {
    if (id && id !== draft.get().replyTo) document.getElementById(id)?.focus({ preventScroll: true });
  });
  useEffect(() => focusRow(arrival.message), [arrival]);

  return (
    <div className="timeline">
      {missed && missed !== passed && missed.count >= MANY_UNREAD && (
        <p className="timeline-missed">
          <button
            type="button"
            onClick={() => {
              setPassed(missed);
              reader.goTo({ after: missed.after });
            }}
          >
            <ArrowUp /> {badge(missed.count)} new messages
          </button>
          <button type="button" aria-label="Dismiss" onClick={() => setPassed(missed)}>
            <X />
          </button>
        </p>
      )}
      <section ref={scroller} className="timeline-scroller" aria-label="Timeline" onScroll={onScroll}>
        <div ref={content} className="timeline-content">
          {hasEarlier && <More />}
          {loaded && !hasEarlier && (
            <header className="timeline-start">
              <h2>Welcome to #{channel.name}</h2>
              <p>Talk with your team here. Mention an agent, and one of your computers takes the task.</p>
            </header>
          )}
          {loaded && (
            <div role="log" aria-label="Messages" aria-live={pinned ? 'polite' : 'off'}>
              {lines.map(({ message, startsDay, ...line }, index) => (
                <Fragment key={message.id}>
                  {startsDay && <h3 className="timeline-day">{nameOfDay(message.at)}</h3>}
                  {message === firstUnread && <p className="timeline-day timeline-new">New</p>}
                  <Row
                    {...line}
                    continues={line.continues && message !== firstUnread}
                    message={message}
                    parent={message.replyTo ? history.known.get(message.replyTo) : undefined}
                    found={message.id === arrival.message}
                    last={index === lines.length - 1}
                    activity={history.activity.get(message.id)}
                    names={names}
                    projects={projects}
                    isAdmin={channel.role === 'admin'}
                    onReply={draft.replyTo}
                    onExpand={unpin}
                  />
                </Fragment>
              ))}
            </div>
          )}
          {hasLater ? <More /> : loaded && children}
        </div>
      </section>
      {!pinned && (
        <button type="button" className="button timeline-latest" onClick={() => reader.goTo('latest')}>
          <ArrowDown /> Jump to latest
        </button>
      )}
    </div>
  );
}

const More = () => (
  <p className="timeline-more">
    <LoaderCircle className="spin" /> Loading…
  </p>
);

const nameOfDay = (at: string) => (dayOf(at) === dayOf(Date.now()) ? 'Today' : fullDay.format(new Date(at)));
