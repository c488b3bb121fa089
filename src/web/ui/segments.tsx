import type { ReactNode } from 'react';

interface Props<Value> {
  options: readonly (readonly [Value, ReactNode])[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A row of buttons, of which one is pressed. */
export function Segments<Value>({ options, value, onChange }: Props<Value>) {
  return (
    <div className="segments">
      {options.map(([each, label], index) => (
        <button key={index} type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
          {label}
        </button>
      ))}
    </div>
  );
}
