import './sidebar.css';
import { Hash, Inbox, ListChecks, Pencil, Plus, Search, SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import type { Output } from '../../protocol/api.ts';
import { isBlank, useDraft, useDraftControl } from '../composer/draft.ts';
import { DemoPanel } from '../inspector/demo-panel.tsx';
import { ChartLink } from '../inspector/link.tsx';
import { useChannel } from '../session/reads.ts';
import { useSession } from '../session/session.tsx';
import { SIDEBAR_ID } from '../shell/page.tsx';
import { channelPath } from '../shell/paths.ts';
import { useTasks } from '../tasks/use-tasks.ts';
import { Avatar } from '../ui/avatar.tsx';
import { badge } from '../ui/figures.ts';
import { commandKey } from '../ui/keys.ts';
import logo from '../ui/logo.svg';
import { Projects } from './projects.tsx';
import { Roster } from './roster.tsx';
import { Schedules } from './schedules.tsx';

interface Props {
  /** The channel that is open. */
  current: string | undefined;
  onOpen: (dialog: 'palette' | 'new-channel' | 'preferences') => void;
}

/** Always in view on a wide screen. On a narrow one it is a popover, which the browser opens and closes. */
export function Sidebar({ current, onOpen }: Props) {
  const { account, channels } = useSession().me;
  const [location] = useLocation();
  const waiting = useTasks({ only: 'needs-me' }).data?.tasks.length ?? 0;
  const membership = channels.find(({ name }) => name === current);
  const drawer = useRef<HTMLElement>(null);
  const close = () => void drawer.current?.togglePopover(false);
  useEffect(close, [location]);

  return (
    <aside ref={drawer} id={SIDEBAR_ID} className="sidebar" popover="auto">
      <p className="sidebar-brand">
        <img src={logo} alt="" width={22} height={22} /> Muster
      </p>
      <div className="sidebar-lists">
        <nav aria-label="Overview">
          <button type="button" className="entry" onClick={() => onOpen('palette')}>
            <Search /> <span className="clip">Search</span>
            <small className="entry-end wide-only">{commandKey()} K</small>
          </button>
          <Place path="/needs-me">
            <Inbox /> <span className="clip">Needs me</span>
            {waiting > 0 && <Count count={waiting} of="tasks" urgent />}
          </Place>
          <Place path="/tasks">
            <ListChecks /> <span className="clip">All tasks</span>
          </Place>
        </nav>
        <nav aria-label="Channels">
          <header className="sidebar-heading">
            <h2>Channels</h2>
            <button
              type="button"
              className="icon-button"
              aria-label="Create a channel"
              title="Create a channel"
              onClick={() => onOpen('new-channel')}
            >
              <Plus />
            </button>
          </header>
          {channels.map((channel) => (
            <ChannelEntry key={channel.name} {...channel} open={channel === membership} />
          ))}
        </nav>
        {membership && <AboutChannel name={membership.name} onInsert={close} />}
      </div>
      <button type="button" className="sidebar-account" onClick={() => onOpen('preferences')}>
        <Avatar name={account.handle} />
        <span className="clip">{account.handle}</span>
        <span className="faint">{membership?.role}</span>
        <SlidersHorizontal aria-label="Preferences" />
      </button>
    </aside>
  );
}

function Place({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Link href={path} className="entry" aria-current={useLocation()[0] === path && 'page'}>
      {children}
    </Link>
  );
}

const Count = ({ count, of, urgent }: { count: number; of: string; urgent: boolean }) => (
  <span className="entry-end entry-count" data-urgent={urgent}>
    {badge(count)} <span className="unseen">{of}</span>
  </span>
);

function ChannelEntry({
  name,
  unread,
  mentions,
  open,
}: Output<'me'>['channels'][number] & { open: boolean }) {
  const drafting = !isBlank(useDraft(name));
  return (
    <div className={open ? 'with-chart-link' : undefined}>
      <Link href={channelPath(name)} className="entry" aria-current={open && 'page'} data-unread={unread > 0}>
        <Hash /> <span className="clip">{name}</span>
        {!open && drafting && <Pencil aria-label="Draft" />}
        {!open && unread > 0 && (
          <Count
            count={mentions || unread}
            of={mentions ? 'mentioning you' : 'unread'}
            urgent={mentions > 0}
          />
        )}
      </Link>
      {open && <ChartLink actor={`channel.${name}`} of="this channel" />}
    </div>
  );
}

function AboutChannel({ name, onInsert }: { name: string; onInsert: () => void }) {
  const { data: channel } = useChannel(name);
  const [location, navigate] = useLocation();
  const draft = useDraftControl(name);
  if (!channel) return null;
  const insert = (text: string) => {
    onInsert();
    draft.append(text);
    if (location !== channelPath(name)) navigate(channelPath(name));
  };
  return (
    <>
      <Roster channel={channel} onInsert={insert} />
      <Projects channel={channel} onInsert={insert} />
      <Schedules channel={name} />
      <DemoPanel channel={name} />
    </>
  );
}
