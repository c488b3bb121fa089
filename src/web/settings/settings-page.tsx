import './settings.css';
import {
  Bot,
  Cpu,
  Eye,
  Folder,
  Hash,
  Inbox,
  KeyRound,
  LockOpen,
  Rocket,
  ScrollText,
  Wrench,
  X,
} from 'lucide-react';
import { useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import { Chip, Note } from '../forms/panel.tsx';
import { Tabs } from '../forms/tabs.tsx';
import { Command } from '../ui/command.tsx';
import logo from '../ui/logo.svg';
import { Prose } from '../ui/prose.tsx';
import { Splash } from '../ui/splash.tsx';
import { Activity } from './activity.tsx';
import { Agent } from './agent.tsx';
import { Allowances } from './allowances.tsx';
import { Approvals } from './approvals.tsx';
import { SignedOut } from './calls.ts';
import { Channels } from './channels.tsx';
import { Engines } from './engines.tsx';
import { Folders } from './folders.tsx';
import { Keys } from './keys.tsx';
import { Oversight } from './oversight.tsx';
import { standingOf } from './standing.ts';
import { Targets } from './targets.tsx';
import { Tools } from './tools.tsx';
import { NodeContext, useLiveNode } from './use-node.ts';

const TABS = [
  { href: '/', label: 'Agent', icon: Bot, Page: Agent },
  { href: '/approvals', label: 'Approvals', icon: Inbox, Page: Approvals },
  { href: '/engines', label: 'Engines', icon: Cpu, Page: Engines },
  { href: '/keys', label: 'Keys', icon: KeyRound, Page: Keys },
  { href: '/channels', label: 'Channels', icon: Hash, Page: Channels },
  { href: '/folders', label: 'Folders', icon: Folder, Page: Folders },
  { href: '/allowances', label: 'Allowances', icon: LockOpen, Page: Allowances },
  { href: '/tools', label: 'Tools', icon: Wrench, Page: Tools },
  { href: '/targets', label: 'Deploy targets', icon: Rocket, Page: Targets },
  { href: '/oversight', label: 'Oversight', icon: Eye, Page: Oversight },
  { href: '/activity', label: 'Activity', icon: ScrollText, Page: Activity },
] as const;

export function SettingsPage({ linkRefusal }: { linkRefusal: string | null }) {
  const { view, act, trouble, notes, dismissNotes } = useLiveNode();
  const [path] = useLocation();
  const { href, label, Page } = TABS.find((tab) => tab.href === path) ?? TABS[0];
  const waiting = view?.approvals.length ?? 0;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${label} · Settings · Muster`;
  }, [label, waiting]);

  if (trouble && (!view || trouble instanceof SignedOut)) {
    return (
      <Splash title="This computer’s settings">
        <p className="splash-reason" role="alert">
          <Prose text={linkRefusal ?? trouble.message} />
        </p>
        <p>This command gives you a fresh link:</p>
        <Command text="muster node open" />
      </Splash>
    );
  }
  if (!view) return null;
  const standing = trouble ? ({ tone: 'bad', label: 'Not running' } as const) : standingOf(view);
  return (
    <NodeContext value={{ view, act }}>
      <div className="settings">
        <header className="settings-side">
          <div className="settings-computer">
            <img src={logo} alt="Muster" width={28} height={28} />
            <span>
              <bdi className="clip">{view.values.name}</bdi>
              <small className="clip">This computer’s settings</small>
            </span>
          </div>
          <Tabs
            label="Settings"
            current={href}
            tabs={TABS.map((tab) => ({ ...tab, count: tab.href === '/approvals' ? waiting : 0 }))}
          />
        </header>
        <main className="settings-main">
          <div className="settings-head">
            <h1>{label}</h1>
            {waiting > 0 && href !== '/approvals' && (
              <Link href="/approvals">
                {waiting === 1 ? 'A task waits' : `${waiting} tasks wait`} for your yes
              </Link>
            )}
            <output>
              <Chip tone={standing.tone}>{standing.label}</Chip>
            </output>
          </div>
          <div aria-live="assertive">{trouble && <Note tone="bad" text={trouble.message} />}</div>
          <div className="panels">
            <Page />
          </div>
          <div className="settings-notes" aria-live="polite">
            {notes.length > 0 && (
              <div>
                <Note text={notes.join('\n')} />
                <button type="button" className="icon-button" aria-label="Dismiss" onClick={dismissNotes}>
                  <X />
                </button>
              </div>
            )}
          </div>
        </main>
      </div>
    </NodeContext>
  );
}
