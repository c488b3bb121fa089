// Controls of a row, which act at once.

import { LoaderCircle, Trash2 } from 'lucide-react';
import { type ReactNode, use, useRef, useState } from 'react';
import { type Question, useQuestion } from './dialog.tsx';
import { type Option, Options } from './fields.tsx';
import { Complaint } from './panel.tsx';

/** Carries out changes in the order in which they were made. `wanted` is the last that is under way. */
function useChanges<Value>(change: (value: Value) => Promise<unknown>) {
  const complain = use(Complaint);
  const [wanted, setWanted] = useState<{ value: Value } | null>(null);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  function want(value: Value): void {
    const wish = { value };
    setWanted(wish);
    complain(null);
    queue.current = queue.current
      .then(() => change(value))
      .catch((error: Error) => complain(error.message))
      .finally(() => setWanted((last) => (last === wish ? null : last)));
  }
  return { wanted, want };
}

interface Setting<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => Promise<unknown>;
  disabled?: boolean;
}

/** With `question`, a flip needs a yes. */
export function Switch({
  label,
  value,
  onChange,
  disabled,
  question,
}: Setting<boolean> & { question?: Question }) {
  const { wanted, want } = useChanges(onChange);
  const { ask, dialog } = useQuestion();
  const isOn = wanted?.value ?? value;
  async function flip(): Promise<void> {
    if (!question || (await ask(question))) want(!isOn);
  }
  return (
    <>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label={label}
        aria-checked={isOn}
        aria-busy={wanted !== null}
        disabled={disabled}
        onClick={() => void flip()}
      />
      {dialog}
    </>
  );
}

export function Choice({
  label,
  value,
  onChange,
  options,
}: Setting<string> & { options: readonly Option[] }) {
  const { wanted, want } = useChanges(onChange);
  return (
    <select
      className="text-input control compact"
      aria-label={label}
      aria-busy={wanted !== null}
      value={wanted?.value ?? value}
      onChange={({ target }) => want(target.value)}
    >
      <Options options={options} />
    </select>
  );
}

interface ActionProps {
  label: string;
  /** Tells it from the same button of other rows. */
  of?: string;
  /** Shown in place of the label. */
  icon?: ReactNode;
  look?: 'quiet' | 'primary' | 'plain';
  question?: Question;
  run: () => Promise<unknown>;
}

export function Action({ label, of, icon, look = 'quiet', question, run }: ActionProps) {
  const { wanted, want } = useChanges<null>(run);
  const { ask, dialog } = useQuestion();
  const name = of ? `${label} ${of}` : label;
  const spinner = wanted && <LoaderCircle className="spin" />;
  async function press(): Promise<void> {
    if (!wanted && (!question || (await ask(question)))) want(null);
  }
  return (
    <>
      <button
        type="button"
        className={icon ? 'icon-button' : look === 'plain' ? 'button' : `button ${look}`}
        aria-label={name}
        aria-disabled={wanted !== null}
        title={icon ? label : undefined}
        onClick={() => void press()}
      >
        {spinner ?? icon}
        {!icon && label}
      </button>
      {dialog}
    </>
  );
}

/** With `loses`, which says what goes with it, it asks first. */
export const Remove = ({ of, loses, run }: { of: string; loses?: string; run: ActionProps['run'] }) => (
  <Action
    label="Remove"
    of={of}
    icon={<Trash2 />}
    question={loses ? { title: `Remove ${of}?`, text: loses, yes: 'Remove' } : undefined}
    run={run}
  />
);
