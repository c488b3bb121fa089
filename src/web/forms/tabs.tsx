import type { LucideIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link } from 'wouter';

export interface Tab {
  href: string;
  label: string;
  icon: LucideIcon;
  /** Things there that wait for the reader. */
  count?: number;
}

export function Tabs({ label, tabs, current }: { label: string; tabs: Tab[]; current: string }) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    ref.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [current]);
  return (
    <nav ref={ref} className="settings-tabs" aria-label={label}>
      {tabs.map(({ href, label: name, icon: Icon, count = 0 }) => (
        <Link key={href} href={href} aria-current={href === current ? 'page' : undefined}>
          <Icon /> {name} {count > 0 && <span className="settings-count">{count}</span>}
        </Link>
      ))}
    </nav>
  );
}
