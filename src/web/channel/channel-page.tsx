import './channel.css';
import { useQuery } from '@tanstack/react-query';
import { Hash, LoaderCircle, Menu, PowerOff, Users } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Channel } from '../../protocol/resources.ts';
import { Composer } from '../composer/composer.tsx';
import { useDraft } from '../composer/draft.ts';
import { useSession } from '../session/session.tsx';
import { useCall } from '../session/use-call.ts';
import { Sidebar, SIDEBAR_ID } from '../sidebar/sidebar.tsx';
import { Timeline, type TimelineHandle } from '../timeline/timeline.tsx';
import { type LiveHistory, useHistory } from '../timeline/use-history.ts';
import { counted } from '../ui/figures.ts';
import { Problem } from '../ui/problem.tsx';
import { Splash } from '../ui/splash.tsx';
import { Guide } from './guide.tsx';

export function ChannelPage({ name }: { name: string }) {
  const { client } = useSession();
  const { data: channel, error } = useQuery({
    queryKey: ['channel', name],
    queryFn: ({ signal }) => client.call('channel', { channel: name }, signal),
  });
  const history = useHistory(name);
  useEffect(() => void (document.title = `#${name} · Muster`), [name]);

  const refusal = error ?? history.refusal;
  if (refusal) {
    return (
      <Splash title={`Cannot open #${name}`}>
        <Problem text={refusal.message} />
        <Link href="/">Go to your channels</Link>
      </Splash>
    );
  }
  return channel && <Conversation channel={channel} history={history} />;
}

function Conversation({ channel, history }: { channel: Channel; history: LiveHistory }) {
  const draft = useDraft(channel.name);
  const timeline = useRef<TimelineHandle>(null);
  const people = channel.members.filter(({ kind }) => kind === 'person');
  return (
    <div className="shell">
      <Sidebar channel={channel} onInsert={draft.append} />
      <main className="channel">
        <header className="channel-header">
          <button type="button" className="icon-button menu" popoverTarget={SIDEBAR_ID} aria-label="Menu">
            <Menu />
          </button>
          <Hash />
          <h1>{channel.name}</h1>
          <span className="channel-people" title={people.map(({ handle }) => handle).join(', ')}>
            <Users /> {counted(people.length, 'member')}
          </span>
        </header>
        <div aria-live="polite">
          {history.reconnecting && (
            <p className="banner">
              <LoaderCircle className="spin" /> <span>Reconnecting to the hub. Your draft is kept.</span>
            </p>
          )}
        </div>
        {!channel.enabled && <SwitchedOff channel={channel} />}
        <Timeline ref={timeline} channel={channel} history={history} onReply={draft.replyTo}>
          <Guide
            channel={channel}
            hasTask={history.more || history.messages.some(({ task }) => task)}
            drafting={draft.value.text.trim() !== ''}
            onSuggest={draft.append}
          />
        </Timeline>
        <Composer
          channel={channel}
          messages={history.messages}
          draft={draft}
          onSent={() => timeline.current?.toBottom()}
        />
      </main>
    </div>
  );
}

function SwitchedOff({ channel }: { channel: Channel }) {
  const { mutate, isPending, error } = useCall('setChannel');
  return (
    <div className="banner">
      <PowerOff />
      <span>Agents are switched off in this channel, so no task starts.</span>
      {channel.role === 'admin' ? (
        <button
          type="button"
          className="button"
          disabled={isPending}
          onClick={() => mutate({ channel: channel.name, enabled: true })}
        >
          Switch on
        </button>
      ) : (
        <span>An admin can switch them on.</span>
      )}
      <Problem text={error?.message} />
    </div>
  );
}
