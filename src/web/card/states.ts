import type { Card, Message, Task } from '../../protocol/resources.ts';

export const cardIn = ({ id, task }: Message): Card | undefined =>
  task?.cards.find(({ message }) => message === id);

export const isRunning = ({ state }: Card): boolean => state === 'planning' || state === 'working';

export const isFinished = ({ state }: Task): boolean =>
  state === 'done' || state === 'failed' || state === 'stopped';

/** The card that speaks for the whole task, and so carries its actions. */
export const leadCard = ({ cards }: Task): Card | undefined => cards.findLast(({ role }) => role === 'lead');

/** Without the mentions and the tag that open the request, which a card shows elsewhere. */
export const titleOf = ({ title }: { title: string }): string =>
  title.replace(/^(\[[\w@ -]+\]\s+)?(@[\w/-]+[,:]?\s+)+(\[[\w@ -]+\]\s+)?/, '');
