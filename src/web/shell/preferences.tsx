import { useState } from 'react';
import { canNotify, muted } from '../live/notifications.ts';
import { signOut } from '../session/arrive.ts';
import { useSession } from '../session/session.tsx';
import { commandKey } from '../ui/keys.ts';
import { Modal } from '../ui/modal.tsx';
import { Segments } from '../ui/segments.tsx';
import { useStored } from '../ui/stored.ts';
import { theme, THEMES } from '../ui/theme.ts';

const KEYS: [keys: string, does: string][] = [
  [`${commandKey()} K`, 'Search or jump'],
  ['Alt ↑ ↓', 'Previous or next channel'],
  ['Alt Shift ↑ ↓', 'Previous or next unread channel'],
  ['↑', 'From an empty composer to the messages'],
  ['↑ ↓', 'From message to message'],
  ['R', 'Reply to that message or card'],
  ['E', 'Edit that message'],
  ['Esc', 'Back to the composer, or cancel a reply'],
  [`${commandKey()} /`, 'This dialog'],
];

export function Preferences({ onClose }: { onClose: () => void }) {
  const { handle } = useSession().me.account;
  const [leaving, setLeaving] = useState(false);
  return (
    <Modal title="Preferences" className="preferences" onClose={onClose}>
      <section>
        <h3>Theme</h3>
        <Segments
          options={THEMES.map((each) => [each, each.charAt(0).toUpperCase() + each.slice(1)] as const)}
          value={useStored(theme)}
          onChange={(chosen) => theme.set(chosen)}
        />
      </section>
      <section>
        <h3>Notify me when I am mentioned</h3>
        {canNotify() ? <Notifying /> : <p>This browser shows no notifications from a page.</p>}
      </section>
      <section>
        <h3>Signed in as {handle}</h3>
        <button type="button" className="button" onClick={leaving ? signOut : () => setLeaving(true)}>
          {leaving ? 'Sign out now' : 'Sign out…'}
        </button>
        {leaving && <p role="alert">To come back you will need a new link.</p>}
      </section>
      <dl aria-label="Keys">
        {KEYS.map(([keys, does]) => (
          <div key={keys}>
            <dt>{does}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Modal>
  );
}

function Notifying() {
  const [permission, setPermission] = useState(Notification.permission);
  const isMuted = useStored(muted);
  function set(on: boolean) {
    muted.set(!on);
    if (on) void Notification.requestPermission().then(setPermission);
  }
  return (
    <>
      <Segments
        options={[
          [true, 'On'],
          [false, 'Off'],
        ]}
        value={permission === 'granted' && !isMuted}
        onChange={set}
      />
      {permission === 'denied' && <p>The browser blocks them. Allow them in its settings for this site.</p>}
    </>
  );
}
