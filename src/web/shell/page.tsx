import { LoaderCircle, Menu } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect } from 'react';
import { useIsReconnecting } from '../live/live.tsx';
import { useSession } from '../session/session.tsx';
import { badge } from '../ui/figures.ts';

export const SIDEBAR_ID = 'sidebar';

interface Props extends ComponentProps<'main'> {
  /** For the browser's tab. */
  name: string;
  header: ReactNode;
}

/** What stands beside the sidebar. */
export function Page({ name, header, children, ...main }: Props) {
  const { channels } = useSession().me;
  const reconnecting = useIsReconnecting();
  const mentions = channels.reduce((sum, channel) => sum + channel.mentions, 0);
  const title = `${mentions > 0 ? `(${badge(mentions)}) ` : ''}${name} · Muster`;
  useEffect(() => void (document.title = title), [title]);
  return (
    <main className="pane" {...main}>
      <header className="pane-header">
        <button
          type="button"
          className="icon-button pane-menu"
          popoverTarget={SIDEBAR_ID}
          aria-label="Menu"
          data-news={mentions > 0}
        >
          <Menu />
        </button>
        {header}
      </header>
      <div aria-live="polite">
        {reconnecting && (
          <p className="banner">
            <LoaderCircle className="spin" /> <span>Reconnecting to the hub. Your draft is kept.</span>
          </p>
        )}
      </div>
      {children}
    </main>
  );
}
