import { Bell, X } from 'lucide-react';
import { useState } from 'react';
import { canNotify, muted } from '../live/notifications.ts';
import { useStored } from '../ui/stored.ts';

/** A browser asks for its permission only after a click. This stays until the reader has said yes or no. */
export function NotificationNudge() {
  const [isOpen, setOpen] = useState(() => canNotify() && Notification.permission === 'default');
  if (useStored(muted) || !isOpen) return null;
  return (
    <p className="sidebar-nudge">
      <button
        type="button"
        className="entry"
        onClick={() => void Notification.requestPermission().then(() => setOpen(false))}
      >
        <Bell /> Notify me of mentions
      </button>
      <button
        type="button"
        className="icon-button"
        aria-label="No notifications"
        onClick={() => muted.set(true)}
      >
        <X />
      </button>
    </p>
  );
}
