import './manage.css';
import { ArrowLeft, Bot, CalendarClock, Folder, ScrollText, Users } from 'lucide-react';
import { Link, useRoute } from 'wouter';
import { Note } from '../forms/panel.tsx';
import { Tabs } from '../forms/tabs.tsx';
import { useChannel } from '../session/reads.ts';
import { Page } from '../shell/page.tsx';
import { channelPath, managePath } from '../shell/paths.ts';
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
  const { data: channel, error } = useChannel(name);
  const [, route] = useRoute('/c/:channel/manage/:tab');
  const tab = TABS.find((each) => each.name === route?.tab.toLowerCase()) ?? TABS[0];
  const hrefOf = (each: { name: string }) => managePath(name, each.name);

  const offers = channel?.role === 'admin' ? channel.offers.length : 0;
  return (
    <Page
      name={`${tab.label} · Manage #${name}`}
      header={
        <>
          <Link href={channelPath(name)} className="icon-button" aria-label={`Back to #${name}`}>
            <ArrowLeft />
          </Link>
          <h1 className="clip">Manage #{name}</h1>
        </>
      }
    >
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
    </Page>
  );
}
