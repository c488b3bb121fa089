import { useState } from 'react';
import type { Message } from '../../protocol/resources.ts';
import { useCall } from '../session/use-call.ts';
import { onPlainKey } from '../ui/keys.ts';
import { Problem } from '../ui/problem.tsx';

function focusEnd(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

export function Editor({ message, onDone }: { message: Message; onDone: () => void }) {
  const [text, setText] = useState(message.text);
  const { mutate, isPending, error } = useCall('editMessage');
  const save = () =>
    text === message.text ? onDone() : mutate({ message: message.id, text }, { onSuccess: onDone });
  return (
    <div className="editor">
      <div className="composer-box">
        <div className="composer-field" data-text={text}>
          <textarea
            ref={focusEnd}
            rows={1}
            aria-label="Edit your message"
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={(event) => onPlainKey(event, { Enter: save, Escape: onDone })}
          />
        </div>
        <div className="composer-bar">
          <p className="forecast">An edit starts and steers nothing</p>
          <button type="button" className="button quiet" onClick={onDone}>
            Cancel
          </button>
          <button type="button" className="button" disabled={isPending} onClick={save}>
            Save
          </button>
        </div>
      </div>
      <Problem text={error?.message} />
    </div>
  );
}
