// The field keeps the focus and handles the keys, which no native list allows.
/* oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events */
import { Hash, Inbox, ListChecks, Plus, Search, Settings, SlidersHorizontal } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { useSession } from '../session/session.tsx';
import { onPlainKey } from '../ui/keys.ts';
import { Modal } from '../ui/modal.tsx';
import { channelPath, managePath, searchPath } from './paths.ts';

const MOST = 10;

interface Props {
  current: string | undefined;
  onOpen: (dialog: 'new-channel' | 'preferences') => void;
  onClose: () => void;
}

/** Goes anywhere by a few letters of its name, or searches for them. */
export function Palette({ current, onOpen, onClose }: Props) {
  const { channels } = useSession().me;
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState('');
  const [active, setActive] = useState(0);
  const to = (path: string) => () => {
    onClose();
    navigate(path);
  };

  const words = typed.trim();
  const wanted = words.toLowerCase().replace(/^#/, '');
  const starts = ({ label }: { label: string }) => Number(label.toLowerCase().startsWith(wanted));
  const places = [
    ...channels
      .toSorted((a, b) => b.mentions - a.mentions || Math.sign(b.unread) - Math.sign(a.unread))
      .map(({ name }) => ({ Icon: Hash, label: name, go: to(channelPath(name)) })),
    { Icon: Inbox, label: 'Needs me', go: to('/needs-me') },
    { Icon: ListChecks, label: 'All tasks', go: to('/tasks') },
    ...(current ? [{ Icon: Settings, label: `Manage #${current}`, go: to(managePath(current)) }] : []),
    { Icon: Plus, label: 'Create a channel', go: () => onOpen('new-channel') },
    { Icon: SlidersHorizontal, label: 'Preferences and keys', go: () => onOpen('preferences') },
  ];
  const options = [
    ...places
      .filter(({ label }) => label.toLowerCase().includes(wanted))
      .toSorted((a, b) => starts(b) - starts(a))
      .slice(0, MOST),
    ...(words ? [{ Icon: Search, label: `Search for “${words}”`, go: to(searchPath(words)) }] : []),
  ];
  const move = (step: number) => () => setActive((active + step + options.length) % options.length);

  return (
    <Modal title="Search or jump" bare className="palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label="Search or jump"
        aria-expanded
        aria-controls="palette"
        aria-activedescendant={`palette-${active}`}
        placeholder="Search messages, or jump to a channel…"
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          setActive(0);
        }}
        onKeyDown={(event) =>
          onPlainKey(event, { ArrowDown: move(1), ArrowUp: move(-1), Enter: options[active]?.go })
        }
      />
      <div id="palette" role="listbox" aria-label="Places">
        {options.map(({ Icon, label, go }, index) => (
          <div
            key={label}
            id={`palette-${index}`}
            role="option"
            aria-selected={index === active}
            tabIndex={-1}
            onClick={go}
          >
            <Icon /> <span className="clip">{label}</span>
          </div>
        ))}
      </div>
    </Modal>
  );
}
