import './modal.css';
import { X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';

interface Props {
  title: string;
  /** Without the heading, for content that speaks for itself. */
  bare?: boolean;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open while it is rendered. The browser keeps the focus inside, and closes it on Escape or a click outside. */
export function Modal({ title, bare = false, className = '', onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opened = dialog.current;
    opened?.showModal();
    opened?.querySelector<HTMLElement>('[data-first]')?.focus();
    // Closing, unlike removing, gives the focus back.
    return () => opened?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={`modal ${className}`}
      aria-label={title}
      closedby="any"
      // `close` comes a moment later, by which time the next key may have asked to open it again.
      onCancel={onClose}
      onClose={onClose}
    >
      {!bare && (
        <header>
          <h2 className="clip">{title}</h2>
          <button type="button" className="icon-button" aria-label="Close" onClick={onClose}>
            <X />
          </button>
        </header>
      )}
      {children}
    </dialog>
  );
}
