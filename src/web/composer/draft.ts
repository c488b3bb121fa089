import { useMemo } from 'react';
import { forget, keep } from '../attachments/stash.ts';
import { useSession } from '../session/session.tsx';
import { createStored, type Stored, useStored } from '../ui/stored.ts';

/** Its bytes are in the stash, under `key`. Nothing reaches the hub before the message is sent. */
export interface DraftFile {
  key: string;
  name: string;
  size: number;
  viewOnce: boolean;
}

interface Content {
  text: string;
  replyTo: string | null;
  files: DraftFile[];
}

export interface Attempt extends Content {
  key: string;
}

export interface Draft extends Content {
  /** A send that the hub has not confirmed, and may have got. */
  attempt: Attempt | null;
}

export const EMPTY: Draft = { text: '', replyTo: null, files: [], attempt: null };

export const isBlank = ({ text, files }: Content): boolean => text.trim() === '' && files.length === 0;

const spelled = ({ text, replyTo, files }: Content) => JSON.stringify([text, replyTo, files]);

/** The same words go under the same key, so they post once. Changed words must not pass for a repeat. */
export const attemptAt = ({ attempt, ...content }: Draft, key: string): Attempt =>
  attempt && spelled(attempt) === spelled(content) ? attempt : { ...content, key };

/** What was typed while the message was on its way is the next draft. */
export const afterSending = (draft: Draft, sent: Attempt): Draft => ({
  text: draft.text.startsWith(sent.text) ? draft.text.slice(sent.text.length) : draft.text,
  replyTo: draft.replyTo === sent.replyTo ? null : draft.replyTo,
  files: draft.files.filter(({ key }) => !sent.files.some((file) => file.key === key)),
  attempt: null,
});

export const COMPOSER_ID = 'composer';

export const focusComposer = (): void => document.getElementById(COMPOSER_ID)?.focus();

const drafts = new Map<string, Stored<Draft>>();

function useStore(channel: string): Stored<Draft> {
  const slot = `muster.draft.${useSession().me.account.handle}.${channel}`;
  const store = drafts.get(slot) ?? createStored(slot, EMPTY);
  drafts.set(slot, store);
  return store;
}

/** The reader's unsent message in a channel. It outlives the page, and every tab shows the same. */
export const useDraft = (channel: string): Draft => useStored(useStore(channel));

/** Changes that draft, without a render at each key. */
export function useDraftControl(channel: string) {
  const store = useStore(channel);
  return useMemo(() => {
    function update(change: (draft: Draft) => Partial<Draft>): void {
      const before = store.get();
      const after = { ...before, ...change(before) };
      store.set(after);
      for (const { key } of before.files) if (!after.files.some((file) => file.key === key)) forget(key);
    }
    function edit(change: (draft: Draft) => Partial<Draft>): void {
      update(change);
      focusComposer();
    }
    const added = (file: File) => ({ key: keep(file), name: file.name, size: file.size, viewOnce: false });
    return {
      get: store.get,
      update,
      append: (more: string) => edit(({ text }) => ({ text: text.replace(/\S$/, '$& ') + more })),
      replyTo: (message: string | null) => edit(() => ({ replyTo: message })),
      attach: (more: File[]) => edit(({ files }) => ({ files: [...files, ...more.map(added)] })),
    };
  }, [store]);
}
