import { type InputHTMLAttributes, type ReactNode, useId } from 'react';
import { Problem } from '../ui/problem.tsx';
import { Prose } from '../ui/prose.tsx';
import type { Binding } from './use-form.ts';

interface Labelled {
  label: string;
  hint?: string;
  problem?: string;
}

export type Option = string | { value: string; label: string };

export const optionOf = (option: Option) =>
  typeof option === 'string' ? { value: option, label: option } : option;

export const Options = ({ options }: { options: readonly Option[] }) =>
  options.map(optionOf).map(({ value, label }) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

function Remarks({ id, hint, problem }: Omit<Labelled, 'label'> & { id: string }) {
  return (
    <div id={id} className="field-remarks">
      <Problem text={problem} />
      {hint && (
        <small>
          <Prose text={hint} />
        </small>
      )}
    </div>
  );
}

function Field({ label, hint, problem, children }: Labelled & { children: (props: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-remarks`, 'aria-invalid': problem !== undefined })}
      <Remarks id={`${id}-remarks`} hint={hint} problem={problem} />
    </div>
  );
}

/** Names, paths and keys are not words: a browser must not correct them, or send them off to be checked. */
const VERBATIM = { autoComplete: 'off', autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false };

type TextProps = Labelled &
  Binding<string> &
  Pick<InputHTMLAttributes<HTMLElement>, 'placeholder' | 'readOnly' | 'inputMode'> & { code?: boolean };

export function Text(props: TextProps & { type?: 'date'; suggestions?: readonly string[] }) {
  const { label, hint, problem, onChange, code, suggestions, ...input } = props;
  const list = useId();
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(field) => (
        <>
          <input
            {...field}
            {...VERBATIM}
            {...input}
            className="text-input control"
            data-code={code}
            list={suggestions && list}
            onChange={({ target }) => onChange(target.value)}
          />
          {suggestions && (
            <datalist id={list}>
              <Options options={suggestions} />
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

/** A secret is typed here too, since a password field would drop its line ends. */
export function Lines(props: TextProps & { rows?: number; secret?: boolean }) {
  const { label, hint, problem, onChange, code, secret, rows = 2, ...input } = props;
  return (
    <Field label={label} hint={hint} problem={problem}>
      {(field) => (
        <textarea
          {...field}
          {...((code || secret) && VERBATIM)}
          {...input}
          rows={rows}
          style={{ minHeight: `calc(${rows}lh + 14px)` }}
          className="text-input control"
          data-code={code}
          data-secret={secret}
          onChange={({ target }) => onChange(target.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
      )}
    </Field>
  );
}

export function Select(props: Labelled & Binding<string> & { options: readonly Option[] }) {
  const { value, onChange, options, ...labelled } = props;
  return (
    <Field {...labelled}>
      {(field) => (
        <select
          {...field}
          className="text-input control"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        >
          <Options options={options} />
        </select>
      )}
    </Field>
  );
}

export function Tick({ label, hint, problem, value, onChange }: Labelled & Binding<boolean>) {
  const id = useId();
  return (
    <div className="field">
      <label className="tick">
        <input
          type="checkbox"
          checked={value}
          aria-describedby={id}
          onChange={({ target }) => onChange(target.checked)}
        />
        {label}
      </label>
      <Remarks id={id} hint={hint} problem={problem} />
    </div>
  );
}

/** What is ticked stays in view, also when it is no longer among the options. */
export function Ticks(props: Labelled & Binding<string[]> & { options: readonly Option[]; none?: string }) {
  const { label, hint, problem, value: ticked, onChange, none } = props;
  const id = useId();
  const known = props.options.map(optionOf);
  const strays = ticked.filter((each) => !known.some(({ value }) => value === each)).map(optionOf);
  const options = [...known, ...strays];
  return (
    <fieldset className="field" aria-describedby={id}>
      <legend>{label}</legend>
      <div className="ticks">
        {options.length === 0 && <span className="faint">{none}</span>}
        {options.map((option) => (
          <label key={option.value} className="tick">
            <input
              type="checkbox"
              checked={ticked.includes(option.value)}
              aria-invalid={problem !== undefined}
              onChange={({ target }) =>
                onChange(
                  target.checked ? [...ticked, option.value] : ticked.filter((each) => each !== option.value),
                )
              }
            />
            {option.label}
          </label>
        ))}
      </div>
      <Remarks id={id} hint={hint} problem={problem} />
    </fieldset>
  );
}

/** Fields that stand side by side where there is room. */
export const Beside = ({ children }: { children: ReactNode }) => <div className="beside">{children}</div>;
