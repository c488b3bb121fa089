import { type ReactNode, useEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { Modal } from '../ui/modal.tsx';
import { Prose } from '../ui/prose.tsx';

/** It starts at its first control. A stray click beside it does not close it, since it may hold a key or a link. */
export function Dialog(props: { title: string; onClose: () => void; children: ReactNode }) {
  const { children, ...modal } = props;
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    body.current?.closest('dialog')?.setAttribute('closedby', 'closerequest');
    body.current?.querySelector<HTMLElement>('input, textarea, select, button')?.focus();
  }, []);
  return createPortal(
    <Modal {...modal} className="form-dialog">
      <div ref={body}>{children}</div>
    </Modal>,
    document.body,
  );
}

export interface Question {
  title: string;
  text: string;
  /** What the button that agrees says. */
  yes: string;
}

/** `ask` gives the answer, once the caller has rendered `dialog`. */
export function useQuestion() {
  const [open, setOpen] = useState<(Question & { answer(yes: boolean): void }) | null>(null);
  const ask = (question: Question) =>
    new Promise<boolean>((answer) => setOpen({ ...question, answer })).finally(() => setOpen(null));
  const dialog = open && (
    <Dialog title={open.title} onClose={() => open.answer(false)}>
      <p className="form-fields">
        <span>
          <Prose text={open.text} />
        </span>
      </p>
      <footer className="form-footer">
        <button type="button" className="button" onClick={() => open.answer(false)}>
          Cancel
        </button>
        <button type="button" className="button primary dangerous" onClick={() => open.answer(true)}>
          {open.yes}
        </button>
      </footer>
    </Dialog>
  );
  return { ask, dialog };
}
