import { DoorOpen, Hash, PowerOff, Search, Settings, Users, X } from 'lucide-react';
import { useEffect } from 'react';
import { Link } from 'wouter';
import { useLocationProperty } from 'wouter/use-browser-location';
import type { Channel } from '../../protocol/resources.ts';
import { useFileDrop } from '../attachments/use-file-drop.ts';
import { Composer } from '../composer/composer.tsx';
import { useDraftControl } from '../composer/draft.ts';
import { useChannel } from '../session/reads.ts';
import { useCall } from '../session/use-call.ts';
import { Page } from '../shell/page.tsx';
import { managePath, searchPath } from '../shell/paths.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { type LiveHistory, useHistory } from '../timeline/use-history.ts';
import { Empty } from '../ui/empty.tsx';
import { counted } from '../ui/figures.ts';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';
import { createStored } from '../ui/stored.ts';
import { Guide } from './guide.tsx';

export const lastChannel = createStored('muster.channel', '');

export function ChannelPage({ name }: { name: string }) {
  const { data: channel, error } = useChannel(name);
  if (!error) return <Conversation name={name} channel={channel} />;
  return (
    <Page name={`#${name}`} header={<Title name={name} />}>
      <Empty Icon={DoorOpen} title={channel ? `You are no longer in #${name}` : `Cannot open #${name}`}>
        <p role="alert">
          {channel ? (
            'Its messages are closed to you. An admin can add you again.'
          ) : (
            <Prose text={error.message} />
          )}
        </p>
        <Link href="/">Go to your channels</Link>
      </Empty>
    </Page>
  );
}

const Title = ({ name }: { name: string }) => (
  <>
    <Hash />
    <h1 className="clip">{name}</h1>
  </>
);

const linkedMessage = () => /^#([mcn][a-z0-9]{14}[a-z0-9-]*)$/.exec(location.hash)?.[1];

/** Opens the history at its end, and at whichever message the address names. */
function useDestination({ goTo }: LiveHistory['reader']): void {
  const message = useLocationProperty(linkedMessage);
  useEffect(() => {
    if (!linkedMessage()) goTo('latest');
  }, [goTo]);
  useEffect(() => {
    if (!message) return;
    goTo({ message });
    // So that the same link works a second time.
    history.replaceState(null, '', location.pathname);
  }, [goTo, message]);
}

function Conversation({ name, channel }: { name: string; channel: Channel | undefined }) {
  const history = useHistory(name);
  const { reader, problem } = history;
  const drop = useFileDrop(useDraftControl(name).attach);
  useDestination(reader);
  useEffect(() => lastChannel.set(name), [name]);

  const header = (
    <>
      <Title name={name} />
      {channel && <Tools channel={channel} />}
    </>
  );
  return (
    <Page name={`#${name}`} header={header} {...drop.handlers}>
      {channel && (
        <>
          {!channel.enabled && <SwitchedOff channel={channel} />}
          {problem && (
            <p className="banner" role="alert">
              <span>{problem}</span>
              <button type="button" className="icon-button" aria-label="Dismiss" onClick={reader.dismiss}>
                <X />
              </button>
            </p>
          )}
          <Timeline channel={channel} history={history}>
            <Guide
              channel={channel}
              hasTask={history.hasEarlier || history.messages.some(({ task }) => task)}
            />
          </Timeline>
          <Composer channel={channel} messages={history.messages} onSent={() => reader.goTo('latest')} />
        </>
      )}
      {drop.hovering && <p className="drop-target">Drop to attach</p>}
    </Page>
  );
}

function Tools({ channel: { name, members } }: { channel: Channel }) {
  const people = members.filter(({ kind }) => kind === 'person');
  return (
    <div className="pane-tools">
      <Link
        href={managePath(name, 'members')}
        className="button quiet"
        aria-label={counted(people.length, 'member')}
        title={people.map(({ handle }) => handle).join(', ')}
      >
        <Users /> {people.length}
      </Link>
      <Link
        href={searchPath('', name)}
        className="icon-button"
        aria-label="Search this channel"
        title="Search"
      >
        <Search />
      </Link>
      <Link href={managePath(name)} className="button quiet" aria-label="Manage channel">
        <Settings /> <span className="wide-only">Manage</span>
      </Link>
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
