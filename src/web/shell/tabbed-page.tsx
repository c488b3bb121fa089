import './tabbed-page.css';
import type { ReactNode } from 'react';
import { type Tab, Tabs } from '../forms/tabs.tsx';
import { SCROLLS } from '../ui/keys.ts';
import { Page } from './page.tsx';

interface Props {
  name: string;
  header: ReactNode;
  /** Of the row of tabs. */
  label: string;
  tabs: Tab[];
  current: string;
  children: ReactNode;
}

/** A page of panels under a row of tabs. */
export function TabbedPage({ name, header, children, ...tabs }: Props) {
  return (
    <Page name={name} header={header}>
      <Tabs {...tabs} />
      <div key={tabs.current} className="tab-body" {...SCROLLS}>
        <div className="panels">{children}</div>
      </div>
    </Page>
  );
}
