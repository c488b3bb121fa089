import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { Prose } from '../ui/prose.tsx';

/** Open for as long as it is rendered. The focus then returns to where it was. */
export function Dialog(props: { title: string; onClose: () => void; children: ReactNode }) {
  const { title, onClose, children } = props;
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return createPortal(
    <dialog ref={ref} className="form-dialog" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>,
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
