import { Check, LoaderCircle, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Problem } from '../ui/problem.tsx';
import { Dialog, type Question, useQuestion } from './dialog.tsx';
import type { Form } from './use-form.ts';

interface FormProps {
  form: Omit<Form, 'field'>;
  /** What its button says. */
  verb?: string;
  children: ReactNode;
}

function Frame(props: FormProps & { onSubmit: () => Promise<void>; before: ReactNode }) {
  const { form, verb = 'Save', onSubmit, before, children } = props;
  const ref = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const refused = form.refusal && ref.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    refused?.focus();
    refused?.closest('.field')?.scrollIntoView({ block: 'nearest' });
  }, [form.refusal]);
  const isSaving = form.state === 'saving';
  return (
    <form
      ref={ref}
      className="form"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        void onSubmit();
      }}
    >
      <div className="form-fields">{children}</div>
      <footer className="form-footer">
        <Problem text={form.problem} />
        {before}
        <button
          type="submit"
          className={form.isChanged ? 'button primary' : 'button'}
          aria-disabled={isSaving}
        >
          {isSaving && <LoaderCircle className="spin" />} {verb}
        </button>
      </footer>
    </form>
  );
}

/** A form in the page. With `question`, saving needs a yes. */
export function InlineForm({ question, ...props }: FormProps & { question?: Question }) {
  const { form } = props;
  const { ask, dialog } = useQuestion();
  const status = (
    <>
      <output className="form-status">
        {form.isChanged && 'Not saved yet'}
        {form.state === 'saved' && !form.isChanged && (
          <span data-tone="good">
            <Check /> Saved
          </span>
        )}
      </output>
      {form.isChanged && (
        <button type="button" className="button quiet" onClick={form.discard}>
          Discard
        </button>
      )}
    </>
  );
  async function submit(): Promise<void> {
    if (!question || (await ask(question))) await form.submit();
  }
  return (
    <>
      <Frame {...props} onSubmit={submit} before={status} />
      {dialog}
    </>
  );
}

export interface Closable {
  onClose: () => void;
}

/** Escape keeps the draft for the next time, and Cancel discards it. */
export function DialogForm({
  title,
  staysOpen,
  onClose,
  ...props
}: FormProps & Closable & { title: string; staysOpen?: boolean }) {
  const { form } = props;
  async function submit(): Promise<void> {
    if ((await form.submit()) && !staysOpen) onClose();
  }
  function cancel(): void {
    form.discard();
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Frame
        {...props}
        onSubmit={submit}
        before={
          <button type="button" className="button quiet" onClick={cancel}>
            Cancel
          </button>
        }
      />
    </Dialog>
  );
}

/** A button that opens a dialog. `of` tells it from the same button of other rows. */
export function Opens(props: { label: string; of?: string; children: (onClose: () => void) => ReactNode }) {
  const { label, of, children } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className={of ? 'button quiet' : 'button'}
        aria-label={of && `${label} ${of}`}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        {!of && <Plus />} {label}
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
