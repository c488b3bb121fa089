import { useState } from 'react';

/** A refusal that knows which fields it is about. */
export class FieldProblems extends Error {
  override name = 'FieldProblems';
  readonly fields: Record<string, string>;

  constructor(message: string, fields: Record<string, string>) {
    super(message);
    this.fields = fields;
  }
}

export interface Binding<Value> {
  value: Value;
  onChange(value: Value): void;
  problem?: string;
}

/** What was typed and not saved, so that another tab or a closed dialog loses none of it. */
const drafts = new Map<string, object>();

const differs = (one: unknown, other: unknown) => JSON.stringify(one) !== JSON.stringify(other);

function only<Values extends object>(values: Values, isKept: (name: keyof Values) => boolean) {
  const kept = Object.entries(values).filter(([name]) => isKept(name as keyof Values));
  return Object.fromEntries(kept) as Partial<Values>;
}

export type Form<Values extends object = object> = ReturnType<typeof useForm<Values>>;

/**
 * Holds edits on top of `saved`, which may change meanwhile. `id` names the draft and must not change.
 * With none, nothing outlives the component.
 */
export function useForm<Values extends object>(
  id: string | null,
  saved: Values,
  save: (values: Values, changed: Partial<Values>) => Promise<unknown>,
) {
  const [edits, setEdits] = useState<Partial<Values>>(() => drafts.get(id ?? '') ?? {});
  const [state, setState] = useState<'editing' | 'saving' | 'saved'>('editing');
  const [refusal, setRefusal] = useState<Error | null>(null);
  const values = { ...saved, ...edits };
  const changed = only(edits, (name) => differs(edits[name], saved[name]));
  const fields = refusal instanceof FieldProblems ? refusal.fields : {};

  function edit(change: (before: Partial<Values>) => Partial<Values>): void {
    setEdits(change);
    if (id !== null) drafts.set(id, change(drafts.get(id) ?? {}));
  }

  return {
    values,
    state,
    refusal,
    isChanged: Object.keys(changed).length > 0,
    /** A refusal that no field shows. */
    problem: Object.keys(fields).some((name) => name in saved) ? undefined : refusal?.message,

    field: <Name extends keyof Values & string>(name: Name): Binding<Values[Name]> => ({
      value: values[name],
      problem: fields[name],
      onChange(value) {
        edit((before) => ({ ...before, [name]: value }));
        setState((before) => (before === 'saved' ? 'editing' : before));
      },
    }),

    discard(): void {
      edit(() => ({}));
      setRefusal(null);
    },

    /** Gives whether it was saved. */
    async submit(): Promise<boolean> {
      if (state === 'saving') return false;
      setState('saving');
      setRefusal(null);
      try {
        await save(values, changed);
      } catch (error) {
        setRefusal(error as Error);
        setState('editing');
        return false;
      }
      // What was typed while it was being saved stays.
      edit((now) => only(now, (name) => differs(now[name], values[name])));
      setState('saved');
      return true;
    },
  };
}
