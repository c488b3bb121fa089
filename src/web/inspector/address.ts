import type { Card } from '../../protocol/resources.ts';

export const inspectorPath = (actor: string): string => `/inspect/${actor}`;

export const kindOf = (address: string): string => address.split('.')[0] ?? '';

export const idOf = (address: string): string => address.slice(address.indexOf('.') + 1);

const PARTS: Record<string, string> = { s: 'share', w: 'watch', c: 'confirmation', d: 'deploy' };

/** A card's id is its actor's, with another first letter and the card's number. */
export function actorOfCard({ message }: Card): string {
  const id = `t${message.slice(1, message.lastIndexOf('-'))}`;
  return `${PARTS[id.split('-')[1]?.[0] ?? ''] ?? 'task'}.${id}`;
}

/** The actor whose history holds this one's steps: a part's is its task. */
export const historyOf = (address: string): string =>
  Object.values(PARTS).includes(kindOf(address)) ? `task.${idOf(address).replace(/-.*/, '')}` : address;
