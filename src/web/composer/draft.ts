import { useCallback, useEffect, useRef, useState } from 'react';
import { useSession } from '../session/session.tsx';

interface Content {
  text: string;
  replyTo: string | null;
}

export interface Attempt extends Content {
  key: string;
}

export interface Draft extends Content {
  /** A send that the hub has not confirmed, and may have got. */
  attempt: Attempt | null;
}

export const EMPTY: Draft = { text: '', replyTo: null, attempt: null };

/** The same words go under the same key, so they post once. Changed words must not pass for a repeat. */
export const attemptAt = ({ text, replyTo, attempt }: Draft, key: string): Attempt =>
  attempt?.text === text && attempt.replyTo === replyTo ? attempt : { text, replyTo, key };

/** What was typed while the message was on its way is the next draft. */
export function afterSending(draft: Draft, sent: Attempt): Draft {
  const text = draft.text.startsWith(sent.text) ? draft.text.slice(sent.text.length) : draft.text;
  return { text, replyTo: draft.replyTo === sent.replyTo ? null : draft.replyTo, attempt: null };
}

export type DraftControl = ReturnType<typeof useDraft>;

/** The reader's unsent message in a channel. It outlives the page. */
export function useDraft(channel: string) {
  const slot = `muster.draft.${useSession().me.account.handle}.${channel}`;
  const [value, update] = useState(
    () => (JSON.parse(localStorage.getItem(slot) ?? 'null') ?? EMPTY) as Draft,
  );
  useEffect(() => localStorage.setItem(slot, JSON.stringify(value)), [slot, value]);

  const field = useRef<HTMLTextAreaElement>(null);
  // On a phone this would open the keyboard over the messages.
  useEffect(() => {
    if (!matchMedia('(pointer: coarse)').matches) field.current?.focus();
  }, []);
  const edit = useCallback((change: (draft: Draft) => Partial<Draft>) => {
    update((draft) => ({ ...draft, ...change(draft) }));
    field.current?.focus();
  }, []);
  const append = (more: string) => edit(({ text }) => ({ text: text.replace(/\S$/, '$& ') + more }));
  const replyTo = useCallback((message: string | null) => edit(() => ({ replyTo: message })), [edit]);
  return { value, update, field, append, replyTo };
}
