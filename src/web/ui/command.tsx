import { Check, Copy } from 'lucide-react';
import { useState } from 'react';

export function CopyButton({ text, of = text }: { text: string; of?: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={copied ? 'Copied' : `Copy ${of}`}
      title="Copy"
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check /> : <Copy />}
    </button>
  );
}

/** Something to run in a terminal. */
export function Command({ text }: { text: string }) {
  return (
    <div className="command">
      <code>{text}</code>
      <CopyButton text={text} />
    </div>
  );
}
