import './composer.css';
import { ArrowUp, Ban, MessageCircle, Navigation, Reply, X, Zap } from 'lucide-react';
import { type KeyboardEvent, useDeferredValue, useMemo, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Channel, Message } from '../../protocol/resources.ts';
import { cardIn } from '../card/states.ts';
import { useCall } from '../session/use-call.ts';
import { Quote } from '../timeline/quote.tsx';
import { Problem } from '../ui/problem.tsx';
import { Choices, CHOICES_ID } from './choices.tsx';
import { type Choice, complete, completionAt } from './completion.ts';
import { afterSending, attemptAt, type DraftControl } from './draft.ts';
import { forecast, UNREAD_PARENT } from './forecast.ts';

const ICONS = { chat: MessageCircle, steer: Navigation, task: Zap, refused: Ban };

/** Safari ends a composition before the Enter that ends it arrives, which then has only this code. */
const IME_KEY_CODE = 229;

interface Props {
  channel: Channel;
  messages: Message[];
  draft: DraftControl;
  onSent: () => void;
}

export function Composer({ channel, messages, draft, onSent }: Props) {
  const { text, replyTo } = draft.value;
  const post = useCall('post');
  /** Null while no suggestions are wanted. */
  const [caret, setCaret] = useState<number | null>(null);
  const [moved, setMoved] = useState(0);
  const completion = caret === null ? null : completionAt(text, caret, channel);
  const choices = completion?.choices ?? [];
  const active = moved < choices.length ? moved : 0;

  const parent = replyTo ? messages.find(({ id }) => id === replyTo) : undefined;
  const task = parent && (parent.task ?? messages.findLast((each) => each.task?.message === replyTo)?.task);
  const settled = useDeferredValue(text);
  const known = useMemo(
    () => forecast(settled, channel, task ?? null, parent && cardIn(parent)),
    [settled, channel, task, parent],
  );
  const outcome = replyTo && !parent ? UNREAD_PARENT : known;
  const Icon = ICONS[outcome.type];
  const blank = text.trim() === '';

  function send() {
    if (blank || post.isPending) return;
    const attempt = attemptAt(draft.value, crypto.randomUUID());
    draft.update({ ...draft.value, attempt });
    const onSuccess = () => {
      draft.update((current) => afterSending(current, attempt));
      onSent();
    };
    post.mutate(
      { channel: channel.name, text, replyTo: replyTo ?? undefined, key: attempt.key },
      { onSuccess },
    );
  }

  function choose(choice: Choice) {
    if (!completion) return;
    const next = complete(text, completion, choice);
    flushSync(() => draft.update({ ...draft.value, text: next.text }));
    draft.field.current?.setSelectionRange(next.caret, next.caret);
    setCaret(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE || event.shiftKey) return;
    const choice = choices[active];
    const keys: Record<string, () => void> = choice
      ? {
          ArrowDown: () => setMoved((active + 1) % choices.length),
          ArrowUp: () => setMoved((active + choices.length - 1) % choices.length),
          Enter: () => choose(choice),
          Tab: () => choose(choice),
          Escape: () => setCaret(null),
        }
      : { Enter: send, Escape: () => draft.replyTo(null) };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div className="composer">
      <Problem text={post.error && `Not sent. ${post.error.message}`} />
      {/* The channel is told of a refused task, but only the sender of a reply that steered nothing. */}
      {blank && post.variables?.replyTo && <Problem text={post.data?.refused} />}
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
            ref={draft.field}
            rows={1}
            value={text}
            placeholder={
              outcome.type === 'steer' ? 'Tell the agent what to change' : `Message #${channel.name}`
            }
            aria-label={`Message #${channel.name}`}
            aria-describedby="forecast"
            aria-autocomplete="list"
            aria-controls={completion ? CHOICES_ID : undefined}
            aria-activedescendant={completion ? `${CHOICES_ID}-${active}` : undefined}
            enterKeyHint="send"
            onChange={({ target }) => {
              draft.update({ ...draft.value, text: target.value });
              setCaret(target.selectionStart);
              setMoved(0);
            }}
            onSelect={({ currentTarget: { selectionStart } }) =>
              setCaret((at) => (at === selectionStart ? at : null))
            }
            onBlur={() => setCaret(null)}
            onKeyDown={onKeyDown}
          />
        </div>
        <div className="composer-bar">
          {blank && outcome.type === 'chat' && !outcome.caveat ? (
            <p id="forecast" className="forecast">
              <span>
                <kbd>@</kbd> agent
              </span>
              <span>
                <kbd>[</kbd> project
              </span>
              <span className="wide-only">
                <kbd>Shift</kbd> <kbd>Enter</kbd> new line
              </span>
            </p>
          ) : (
            <p id="forecast" className="forecast" data-type={outcome.type}>
              <b>
                <Icon /> {outcome.summary}
              </b>
              {outcome.caveat && <span data-tone="warn">{outcome.caveat}</span>}
            </p>
          )}
          <button
            type="button"
            className="button primary send"
            aria-label="Send"
            disabled={blank || post.isPending}
            onClick={send}
          >
            <ArrowUp />
          </button>
        </div>
      </div>
    </div>
  );
}
