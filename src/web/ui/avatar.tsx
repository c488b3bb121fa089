import { Bot } from 'lucide-react';
import type { CSSProperties } from 'react';

function hueOf(name: string): number {
  let hash = 0;
  for (const character of name) hash = (hash * 47 + character.charCodeAt(0)) % 997;
  // From green through blue to pink: the hues that stay clear at both lightnesses.
  return 150 + (hash % 8) * 29;
}

/** A person is round and an agent is square. The colour follows from the name. */
export function Avatar({ name, agent = false }: { name: string; agent?: boolean }) {
  return (
    <span className="avatar" data-agent={agent} style={{ '--hue': hueOf(name) } as CSSProperties} aria-hidden>
      {agent ? <Bot /> : name.charAt(0).toUpperCase()}
    </span>
  );
}
