import type { StateValue } from 'xstate';
import type { ActorStep } from '../../protocol/history.ts';
import type { Drawing, Transition } from './drawing.ts';

/** The paths of the innermost states, such as `held.alone.working`. */
export const leavesOf = (state: StateValue): string[] =>
  typeof state === 'string'
    ? [state]
    : Object.entries(state).flatMap(([key, inner = {}]) => {
        const leaves = leavesOf(inner);
        return leaves.length === 0 ? key : leaves.map((leaf) => `${key}.${leaf}`);
      });

/** The last three levels say enough, and a parallel region that rests in `none` goes without saying. */
export const nameOfState = (state: StateValue): string =>
  leavesOf(state)
    .filter((leaf) => !leaf.endsWith('.none'))
    .map((leaf) => leaf.split('.').slice(-3).join(' › '))
    .join(' and ');

export const isIn = (state: StateValue, path: string): boolean =>
  path === '' || leavesOf(state).some((leaf) => leaf === path || leaf.startsWith(`${path}.`));

export function toneOf(state: StateValue): 'busy' | 'good' | 'warn' | 'bad' {
  const names = new Set(leavesOf(state).flatMap((leaf) => leaf.split('.')));
  const has = (...some: string[]) => some.some((name) => names.has(name));
  if (has('failed', 'givenUp', 'gone')) return 'bad';
  if (has('lost', 'needsInput', 'offline', 'duplicated', 'off', 'stopped', 'returned')) return 'warn';
  if (has('outcomeUnknown', 'cancelled', 'closed', 'paused')) return 'warn';
  return has('done', 'merged', 'online', 'on') ? 'good' : 'busy';
}

/** Each state that a step reached, in order. The last is where it came to rest. */
export const statesOf = ({ left, state }: ActorStep): StateValue[] => [...left.slice(1), state];

/** For each of those states, the transition that led there. Only the first is the event's. */
export function transitionsOf(drawing: Drawing, step: ActorStep): (Transition | undefined)[] {
  const all = [...drawing.drawn, ...drawing.listed];
  return statesOf(step).map((to, index) => {
    const from = step.left[index];
    if (from === undefined || nameOfState(from) === nameOfState(to)) return undefined;
    // Of parallel regions, the one that stayed took no transition.
    const moved = leavesOf(to).filter((leaf) => !isIn(from, leaf));
    const fits = ({ event, source, target }: Transition) =>
      event === (index === 0 ? step.event : '') &&
      target !== null &&
      isIn(from, source) &&
      moved.some((leaf) => isIn(leaf, target));
    // As in XState, the innermost state has the first say.
    return all.filter(fits).toSorted((a, b) => b.source.length - a.source.length)[0];
  });
}

/** A timer's event is named by its delay. */
export function nameOfEvent(drawing: Drawing | undefined, event: string): string {
  const all = [...(drawing?.drawn ?? []), ...(drawing?.listed ?? [])];
  return all.find((transition) => transition.event === event)?.trigger ?? event;
}
