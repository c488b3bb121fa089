import './composer.css';
import { ArrowUp, LoaderCircle, Paperclip, Reply, X } from 'lucide-react';
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Channel, Message } from '../../protocol/resources.ts';
import { Quote } from '../timeline/quote.tsx';
import { onPlainKey } from '../ui/keys.ts';
import { Problem } from '../ui/problem.tsx';
import { Choices, CHOICES_ID } from './choices.tsx';
import { type Choice, complete, completionAt } from './completion.ts';
import { DraftFiles, objectionTo } from './draft-files.tsx';
import { COMPOSER_ID, focusComposer, isBlank, useDraft, useDraftControl } from './draft.ts';
import { FORECAST_ID, Outlook } from './outlook.tsx';
import { useForecast } from './use-forecast.ts';
import { useSend } from './use-send.ts';

interface Props {
  channel: Channel;
  messages: Message[];
  onSent: () => void;
}

const focusLastMessage = () => document.querySelector<HTMLElement>('.row:last-of-type')?.focus();

export function Composer({ channel, messages, onSent }: Props) {
  const value = useDraft(channel.name);
  const { text, replyTo, files } = value;
  const draft = useDraftControl(channel.name);
  const post = useSend(channel.name);
  const { parent, outcome } = useForecast(value, channel, messages);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  /** Null while no suggestions are wanted. */
  const [caret, setCaret] = useState<number | null>(null);
  const [moved, setMoved] = useState(0);
  const completion = caret === null ? null : completionAt(text, caret, channel);
  const choices = completion?.choices ?? [];
  const active = moved < choices.length ? moved : 0;
  const blank = isBlank(value);
  const objection = objectionTo(files);
  const canSend = !blank && !objection && !post.isPending;

  // On a phone this would open the keyboard over the messages.
  useEffect(() => {
    if (!matchMedia('(pointer: coarse)').matches) focusComposer();
  }, []);

  const send = () => canSend && post.mutate(undefined, { onSuccess: onSent });

  function choose(choice: Choice) {
    if (!completion) return;
    const next = complete(text, completion, choice);
    flushSync(() => draft.update(() => ({ text: next.text })));
    field.current?.setSelectionRange(next.caret, next.caret);
    setCaret(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    const choice = choices[active];
    onPlainKey(
      event,
      choice
        ? {
            ArrowDown: () => setMoved((active + 1) % choices.length),
            ArrowUp: () => setMoved((active + choices.length - 1) % choices.length),
            Enter: () => choose(choice),
            Tab: () => choose(choice),
            Escape: () => setCaret(null),
          }
        : { Enter: send, Escape: () => draft.replyTo(null), ArrowUp: text ? undefined : focusLastMessage },
    );
  }

  function onPaste(event: ClipboardEvent) {
    const { files: pasted, types } = event.clipboardData;
    // Office programs put a picture of the copied text beside it.
    if (pasted.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
    event.preventDefault();
    draft.attach([...pasted]);
  }

  return (
    <div className="composer">
      <Problem text={objection ?? (post.error && `Not sent. ${post.error.message}`)} />
      {blank && <Problem text={post.data?.refused} />}
      <div className="composer-box">
        {completion && <Choices choices={choices} active={active} onChoose={choose} />}
        {replyTo && (
          <p className="composer-reply">
            <Reply aria-label="Replying to" />
            <Quote message={parent} />
            <button
              type="button"
              className="icon-button"
              aria-label="Cancel reply"
              onClick={() => draft.replyTo(null)}
            >
              <X />
            </button>
          </p>
        )}
        <div className="composer-field" data-text={text}>
          <textarea
            ref={field}
            id={COMPOSER_ID}
            rows={1}
            value={text}
            placeholder={
              outcome.type === 'steer' ? 'Tell the agent what to change' : `Message #${channel.name}`
            }
            aria-label={`Message #${channel.name}`}
            aria-describedby={FORECAST_ID}
            aria-autocomplete="list"
            aria-controls={completion ? CHOICES_ID : undefined}
            aria-activedescendant={completion ? `${CHOICES_ID}-${active}` : undefined}
            enterKeyHint="send"
            onChange={({ target }) => {
              draft.update(() => ({ text: target.value }));
              setCaret(target.selectionStart);
              setMoved(0);
            }}
            onSelect={({ currentTarget: { selectionStart } }) =>
              setCaret((at) => (at === selectionStart ? at : null))
            }
            onBlur={() => setCaret(null)}
            onKeyDown={onKeyDown}
            onPaste={onPaste}
          />
        </div>
        {files.length > 0 && (
          <DraftFiles files={files} onChange={(now) => draft.update(() => ({ files: now }))} />
        )}
        <div className="composer-bar">
          <Outlook outcome={outcome} blank={blank} />
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              draft.attach([...(target.files ?? [])]);
              target.value = '';
            }}
          />
          <button
            type="button"
            className="icon-button"
            aria-label="Attach files"
            title="Attach files, or paste or drop them"
            onClick={() => picker.current?.click()}
          >
            <Paperclip />
          </button>
          <button
            type="button"
            className="button primary send"
            aria-label="Send"
            disabled={!canSend}
            onClick={send}
          >
            {post.isPending && files.length > 0 ? <LoaderCircle className="spin" /> : <ArrowUp />}
          </button>
        </div>
      </div>
    </div>
  );
}
