import './manage.css';
import { useQuery } from '@tanstack/react-query';
import { Bot, CalendarClock, Folder, ScrollText, Users } from 'lucide-react';
import { useEffect } from 'react';
import { Link, useRoute } from 'wouter';
import { Note } from '../forms/panel.tsx';
import { Tabs } from '../forms/tabs.tsx';
import { useSession } from '../session/session.tsx';
import { Problem } from '../ui/problem.tsx';
import { Agents } from './agents.tsx';
import { Instruction } from './instruction.tsx';
import { Members } from './members.tsx';
import { Projects } from './projects.tsx';
import { Schedules } from './schedules.tsx';

const TABS = [
  { name: 'agents', label: 'Agents', icon: Bot, Page: Agents },
  { name: 'instruction', label: 'Instruction', icon: ScrollText, Page: Instruction },
  { name: 'projects', label: 'Projects', icon: Folder, Page: Projects },
  { name: 'schedules', label: 'Schedules', icon: CalendarClock, Page: Schedules },
  { name: 'members', label: 'Members', icon: Users, Page: Members },
] as const;

export function ManagePage({ channel: name }: { channel: string }) {
  const { client } = useSession();
  const { data: channel, error } = useQuery({
    queryKey: ['channel', name],
    queryFn: ({ signal }) => client.call('channel', { channel: name }, signal),
  });
  const [, route] = useRoute('/c/:channel/manage/:tab');
  const tab = TABS.find((each) => each.name === route?.tab.toLowerCase()) ?? TABS[0];
  const hrefOf = (each: { name: string }) => `/c/${name}/manage/${each.name}`;
  useEffect(() => void (document.title = `${tab.label} · Manage #${name} · Muster`), [name, tab]);

  const offers = channel?.role === 'admin' ? channel.offers.length : 0;
  return (
    <main className="manage">
      <header>
        <h1>Manage #{name}</h1>
        <Link href={`/c/${name}`}>Back</Link>
      </header>
      <Tabs
        label="Manage channel"
        current={hrefOf(tab)}
        tabs={TABS.map((each) => ({
          ...each,
          href: hrefOf(each),
          count: each.name === 'agents' ? offers : 0,
        }))}
      />
      <div key={tab.name} className="manage-body">
        <div className="panels">
          <Problem text={error?.message} />
          {!error && channel?.role === 'member' && (
            <Note text={`Only an admin of #${name} can change these settings.`} />
          )}
          {!error && channel && <tab.Page key={name} channel={channel} />}
        </div>
      </div>
    </main>
  );
}
