import './sidebar.css';
import { Hash } from 'lucide-react';
import { useRef } from 'react';
import { Link } from 'wouter';
import type { Channel } from '../../protocol/resources.ts';
import { DemoPanel } from '../inspector/demo-panel.tsx';
import { ChartLink } from '../inspector/link.tsx';
import { useSession } from '../session/session.tsx';
import { Avatar } from '../ui/avatar.tsx';
import logo from '../ui/logo.svg';
import { Projects } from './projects.tsx';
import { Roster } from './roster.tsx';

export const SIDEBAR_ID = 'sidebar';

/** Always in view on a wide screen. On a narrow one it is a popover, which the browser opens and closes. */
export function Sidebar({ channel, onInsert }: { channel: Channel; onInsert: (text: string) => void }) {
  const { account, channels } = useSession().me;
  const drawer = useRef<HTMLElement>(null);
  const insert = (text: string) => {
    drawer.current?.togglePopover(false);
    onInsert(text);
  };
  return (
    <aside ref={drawer} id={SIDEBAR_ID} className="sidebar" popover="auto">
      <p className="sidebar-brand">
        <img src={logo} alt="" width={22} height={22} /> Muster
      </p>
      <div className="sidebar-lists">
        <nav aria-label="Channels">
          <h2>Channels</h2>
          {channels.map(({ name }) => (
            <div key={name} className="with-chart-link">
              <Link href={`/c/${name}`} className="entry" aria-current={name === channel.name && 'page'}>
                <Hash /> <span className="clip">{name}</span>
              </Link>
              {name === channel.name && <ChartLink actor={`channel.${name}`} of="this channel" />}
            </div>
          ))}
        </nav>
        <Roster channel={channel} onInsert={insert} />
        <Projects channel={channel} onInsert={insert} />
        <DemoPanel channel={channel.name} />
      </div>
      <p className="sidebar-account">
        <Avatar name={account.handle} />
        <span className="clip">{account.handle}</span>
        <span className="faint">{channel.role}</span>
      </p>
    </aside>
  );
}
