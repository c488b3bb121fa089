import { Bot } from 'lucide-react';
import type { CSSProperties } from 'react';

function hueOf(name: string): number {
  let hue = 0;
  for (const character of name) hue = (hue * 47 + character.charCodeAt(0)) % 360;
  return hue;
}

/** A person is round and an agent is square. The colour follows from the name. */
export function Avatar({ name, agent = false }: { name: string; agent?: boolean }) {
  return (
    <span className="avatar" data-agent={agent} style={{ '--hue': hueOf(name) } as CSSProperties} aria-hidden>
      {agent ? <Bot /> : name.charAt(0).toUpperCase()}
    </span>
  );
}
