import './manage.css';
import {
  ArrowLeft,
  Bot,
  CalendarClock,
  ChartColumn,
  Folder,
  History,
  MessagesSquare,
  ScrollText,
  Users,
} from 'lucide-react';
import { Link, useRoute } from 'wouter';
import type { Channel } from '../../protocol/resources.ts';
import { AuditTrail } from '../account/audit-trail.tsx';
import { Note } from '../forms/panel.tsx';
import { useChannel } from '../session/reads.ts';
import { channelPath, managePath } from '../shell/paths.ts';
import { TabbedPage } from '../shell/tabbed-page.tsx';
import { Problem } from '../ui/problem.tsx';
import { Agents } from './agents.tsx';
import { Instruction } from './instruction.tsx';
import { Members } from './members.tsx';
import { Projects } from './projects.tsx';
import { Schedules } from './schedules.tsx';
import { Slack } from './slack.tsx';
import { Spending } from './spending.tsx';

const Audit = ({ channel }: { channel: Channel }) => <AuditTrail channel={channel.name} />;

const TABS = [
  { name: 'agents', label: 'Agents', icon: Bot, Page: Agents },
  { name: 'instruction', label: 'Instruction', icon: ScrollText, Page: Instruction },
  { name: 'projects', label: 'Projects', icon: Folder, Page: Projects },
  { name: 'schedules', label: 'Schedules', icon: CalendarClock, Page: Schedules },
  { name: 'spending', label: 'Spending', icon: ChartColumn, Page: Spending },
  { name: 'members', label: 'Members', icon: Users, Page: Members },
  { name: 'slack', label: 'Slack', icon: MessagesSquare, Page: Slack },
  { name: 'audit', label: 'Audit trail', icon: History, Page: Audit },
] as const;

export function ManagePage({ channel: name }: { channel: string }) {
  const { data: channel, error } = useChannel(name);
  const [, route] = useRoute('/c/:channel/manage/:tab');
  const tabs = TABS.filter((each) => each.name !== 'audit' || channel?.role === 'admin');
  const tab = tabs.find((each) => each.name === route?.tab.toLowerCase()) ?? TABS[0];
  const hrefOf = (each: { name: string }) => managePath(name, each.name);

  const offers = channel?.role === 'admin' ? channel.offers.length : 0;
  return (
    <TabbedPage
      name={`${tab.label} · Manage #${name}`}
      header={
        <>
          <Link href={channelPath(name)} className="icon-button" aria-label={`Back to #${name}`}>
            <ArrowLeft />
          </Link>
          <h1 className="clip">Manage #{name}</h1>
        </>
      }
      label="Manage channel"
      current={hrefOf(tab)}
      tabs={tabs.map((each) => ({ ...each, href: hrefOf(each), count: each.name === 'agents' ? offers : 0 }))}
    >
      <Problem text={error?.message} />
      {!error && channel?.role === 'member' && (
        <Note text={`Only an admin of #${name} can change these settings.`} />
      )}
      {!error && channel && <tab.Page key={name} channel={channel} />}
    </TabbedPage>
  );
}
