import './timeline.css';
import { ArrowDown } from 'lucide-react';
import { Fragment, type ReactNode, type Ref, useImperativeHandle, useMemo } from 'react';
import type { Channel, Message } from '../../protocol/resources.ts';
import { ANYONE } from '../channel/agents.ts';
import { useSession } from '../session/session.tsx';
import { Problem } from '../ui/problem.tsx';
import { Row } from './row.tsx';
import type { LiveHistory } from './use-history.ts';
import { useScroll } from './use-scroll.ts';

const RUN_OF_MESSAGES = 5 * 60_000;
const LOOK_AHEAD = 300;
const fullDay = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });

export interface TimelineHandle {
  toBottom(): void;
}

interface Props {
  ref: Ref<TimelineHandle>;
  channel: Channel;
  history: LiveHistory;
  onReply: (message: string) => void;
  /** Shown after the last message. */
  children: ReactNode;
}

export function Timeline({ ref, channel, history, onReply, children }: Props) {
  const { messages, earlier } = history;
  const { scroller, content, pinned, onScroll, toBottom, unpin } = useScroll(messages[0]?.id);
  useImperativeHandle(ref, () => ({ toBottom }), [toBottom]);

  const reader = useSession().me.account.handle;
  const { members, projects } = channel;
  const names = useMemo(
    () => ({ reader, known: [ANYONE, ...members.map(({ handle }) => handle)] }),
    [reader, members],
  );

  const readEarlier = () => history.more && !earlier.isPending && earlier.mutate();
  return (
    <div className="timeline">
      <section
        ref={scroller}
        className="timeline-scroller"
        aria-label="Timeline"
        data-pinned={pinned}
        onScroll={({ currentTarget }) => {
          onScroll();
          if (currentTarget.scrollTop < LOOK_AHEAD && !earlier.isError) readEarlier();
        }}
      >
        <div ref={content} className="timeline-content">
          {history.more && (
            <div className="timeline-earlier">
              <button type="button" className="button" onClick={readEarlier}>
                {earlier.isPending ? 'Loading…' : 'Show earlier messages'}
              </button>
              <Problem text={earlier.error?.message} />
            </div>
          )}
          {history.loaded && !history.more && (
            <header className="timeline-start">
              <h2>Welcome to #{channel.name}</h2>
              <p>Talk with your team here. Mention an agent, and one of your computers takes the task.</p>
            </header>
          )}
          {history.loaded && (
            <div role="log" aria-label="Messages">
              {messages.map((message, index) => {
                const previous = messages[index - 1];
                const newDay = !previous || dayOf(previous.at) !== dayOf(message.at);
                return (
                  <Fragment key={message.id}>
                    {newDay && <h3 className="timeline-day">{nameOfDay(message.at)}</h3>}
                    <Row
                      message={message}
                      parent={message.replyTo ? history.known.get(message.replyTo) : undefined}
                      followsParent={[previous?.id, previous?.kind !== 'text' && previous?.replyTo].includes(
                        message.replyTo ?? '',
                      )}
                      continues={!newDay && continues(previous, message)}
                      activity={history.activity.get(message.id)}
                      names={names}
                      projects={projects}
                      isAdmin={channel.role === 'admin'}
                      onReply={onReply}
                      onExpand={unpin}
                    />
                  </Fragment>
                );
              })}
            </div>
          )}
          {history.loaded && children}
        </div>
      </section>
      {!pinned && (
        <button type="button" className="button timeline-latest" onClick={toBottom}>
          <ArrowDown /> Jump to latest
        </button>
      )}
    </div>
  );
}

const dayOf = (at: string | number) => new Date(at).toDateString();

const nameOfDay = (at: string) => (dayOf(at) === dayOf(Date.now()) ? 'Today' : fullDay.format(new Date(at)));

const continues = (previous: Message, message: Message) =>
  previous.kind === 'text' &&
  message.kind === 'text' &&
  previous.author === message.author &&
  previous.replyTo === null &&
  message.replyTo === null &&
  Date.parse(message.at) - Date.parse(previous.at) < RUN_OF_MESSAGES;
