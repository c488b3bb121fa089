import type { ReactNode } from 'react';
import { CopyButton } from '../ui/command.tsx';
import { Dialog } from './dialog.tsx';
import type { Closable } from './form.tsx';

/** A dialog that hands over a link or a token. */
export function ShownOnce({ title, onClose, children }: Closable & { title: string; children: ReactNode }) {
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="form-fields">{children}</div>
      <footer className="form-footer">
        <button type="button" className="button primary" onClick={onClose}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}

export const Verbatim = ({ text, of }: { text: string; of: string }) => (
  <div className="command verbatim">
    <span>{text}</span>
    <CopyButton text={text} of={of} />
  </div>
);
