import './shell.css';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useLocation, useRoute } from 'wouter';
import { useSession } from '../session/session.tsx';
import { Sidebar } from '../sidebar/sidebar.tsx';
import { NewChannel } from './new-channel.tsx';
import { Palette } from './palette.tsx';
import { channelPath } from './paths.ts';
import { Preferences } from './preferences.tsx';

type Dialog = 'palette' | 'new-channel' | 'preferences';

/** The sidebar, the dialogs and the keys that every page but the inspector has. */
export function Shell({ children }: { children: ReactNode }) {
  const { channels } = useSession().me;
  const [, navigate] = useLocation();
  const current = useRoute('/c/:name/*?')[1]?.name.toLowerCase();
  const [dialog, setDialog] = useState<Dialog | null>(null);
  const closing = (which: Dialog) => () => setDialog((now) => (now === which ? null : now));

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, altKey, shiftKey, ctrlKey, metaKey } = event;
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    const wanted = ({ k: 'palette', '/': 'preferences' } as const)[key.toLowerCase()];
    if ((ctrlKey || metaKey) && wanted) setDialog(dialog === wanted ? null : wanted);
    else if (altKey && step && !dialog) {
      const among = channels.filter(({ name, unread }) => !shiftKey || unread > 0 || name === current);
      const next = among.at((among.findIndex(({ name }) => name === current) + step) % among.length);
      if (next && next.name !== current) navigate(channelPath(next.name));
    } else return;
    event.preventDefault();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <div className="shell">
      <Sidebar current={current} onOpen={setDialog} />
      {children}
      {dialog === 'palette' && <Palette current={current} onOpen={setDialog} onClose={closing(dialog)} />}
      {dialog === 'new-channel' && <NewChannel onClose={closing(dialog)} />}
      {dialog === 'preferences' && <Preferences onClose={closing(dialog)} />}
    </div>
  );
}
