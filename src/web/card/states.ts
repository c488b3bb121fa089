import type { Card, Message, Task, TaskAction } from '../../protocol/resources.ts';
import { actorOfCard, kindOf } from '../inspector/address.ts';

export const cardIn = ({ id, task }: Message): Card | undefined =>
  task?.cards.find(({ message }) => message === id);

export const isRunning = ({ state }: Card): boolean => state === 'planning' || state === 'working';

export const isFinished = ({ state }: Task | Card): boolean =>
  state === 'done' || state === 'failed' || state === 'stopped';

export type CardKind = Card['role'] | 'confirmation';

export const kindOfCard = (card: Card): CardKind =>
  card.role === 'watch' && kindOf(actorOfCard(card)) === 'confirmation' ? 'confirmation' : card.role;

export const cardsOf = ({ cards }: Task, kind: CardKind): Card[] =>
  cards.filter((card) => kindOfCard(card) === kind);

/** The card that speaks for the whole task. An admin's deploy has none. */
export const leadCard = (task: Task): Card | undefined => cardsOf(task, 'lead').at(-1);

/** Whether no later card has taken its place after a hand-over. */
export const isCurrent = ({ cards }: Task, card: Card): boolean =>
  cards.findLast((each) => actorOfCard(each) === actorOfCard(card)) === card;

/** The newest card that lists the whole change, and whose diff the hub gives. */
export const changeCard = (task: Task, lead: Card): Card =>
  cardsOf(task, 'watch').findLast(({ changedFiles }) => changedFiles.length > 0) ?? lead;

export const runningDeploy = (task: Task): Card | undefined =>
  cardsOf(task, 'deploy').find(({ state }) => state === 'working');

/** The task works on, although its lead's time is over. */
export const awaitsDeploy = ({ role, state, endedAt }: Card): boolean =>
  role === 'lead' && state === 'working' && endedAt !== null;

/** Who hears a reply to this card or, with none, to the task's request. The hub decides in the same way. */
export function listenerOf(task: Task, card?: Card): 'lead' | 'share' | 'watch' | null {
  const lead = leadCard(task);
  if (!lead || card?.role === 'deploy') return null;
  if (lead.state === 'pr-open') return 'watch';
  if (card?.role === 'watch' || awaitsDeploy(lead)) return null;
  if (cardsOf(task, 'deploy').some(({ state }) => state === 'failed')) return null;
  if (card?.role !== 'share') return isFinished(task) ? null : 'lead';
  const share = task.cards.findLast((each) => actorOfCard(each) === actorOfCard(card));
  return share && !isFinished(share) ? 'share' : null;
}

const FOR_ADMINS: TaskAction[] = ['merge', 'confirm', 'release'];

/** The task's actions that belong on this card: each is beside the words that call for it. */
export function actionsOn(task: Task, card: Card, isAdmin: boolean): TaskAction[] {
  const deploys = cardsOf(task, 'deploy');
  const deploysIn = (...states: Card['state'][]) => deploys.filter(({ state }) => states.includes(state));
  const watch = cardsOf(task, 'watch').at(-1);
  const main = leadCard(task) ?? deploys.at(-1);
  const stuck =
    watch?.state === 'needs-input' ? watch : deploysIn('failed').find((each) => each === deploys.at(-1));
  const places: Record<TaskAction, (Card | undefined)[]> = {
    stop: [main, runningDeploy(task)],
    retry: [main, stuck],
    widen: [main],
    rerun: [main],
    diff: [main],
    merge: [main, watch],
    confirm: [cardsOf(task, 'confirmation').at(-1) ?? watch],
    'cancel-deploy': deploysIn('waiting', 'planning'),
    release: deploysIn('needs-input'),
  };
  return task.actions.filter(
    (action) => places[action].includes(card) && (isAdmin || !FOR_ADMINS.includes(action)),
  );
}

/** Without the mentions and the tag that open the request, which a card shows elsewhere. */
export const titleOf = ({ title }: { title: string }): string =>
  title.replace(/^(\[[\w@ -]+\]\s+)?(@[\w/-]+[,:]?\s+)+(\[[\w@ -]+\]\s+)?/, '');
