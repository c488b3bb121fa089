import type { Card, Task } from '../../protocol/resources.ts';

export const inspectorPath = (actor: string): string => `/inspect/${actor}`;

export const kindOf = (address: string): string => address.split('.')[0] ?? '';

export const idOf = (address: string): string => address.slice(address.indexOf('.') + 1);

/** A card's id is its actor's, with another first letter and the card's number. */
export const actorOfCard = (task: Task, { role, message }: Card): string =>
  role === 'lead' ? `task.${task.id}` : `${role}.t${message.slice(1, message.lastIndexOf('-'))}`;

/** The actor whose history holds this one's steps: a share's is its task. */
export const historyOf = (address: string): string =>
  /^(channel|agent)\./.test(address) ? address : `task.${idOf(address).replace(/-.*/, '')}`;
