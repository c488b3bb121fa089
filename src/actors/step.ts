import { isDeepStrictEqual } from 'node:util';
import { type AnyActorScope, type AnyStateMachine, createActor, type StateValue } from 'xstate';
import type { Chart, Snapshot } from '../protocol/chart.ts';
import type { Send, Timer } from '../protocol/records.ts';

export interface ActorState extends Snapshot {
  timers: Timer[];
}

export type Step =
  | { type: 'accepted'; next: ActorState; sends: Send[]; via?: StateValue[] }
  | { type: 'repeat' }
  | { type: 'refused'; reason: string };

/** The actions that a chart leaves to the runtime. */
type Effect =
  | { type: 'send'; params: Send }
  | { type: 'refuse'; params: { reason: string } }
  | { type: 'xstate.raise'; params: { event: { type: string }; delay?: number } }
  | { type: 'xstate.cancel'; params: { sendId: string } }
  | { type: 'ignore' };

export const isTimer = (event: { type: string }): event is Timer => event.type.startsWith('xstate.after.');

export function blankState(chart: Chart, id: string): ActorState {
  return { state: String(chart.machine.root.initial.target[0]?.key), context: chart.blank(id), timers: [] };
}

const scopes = new WeakMap<AnyStateMachine, AnyActorScope>();

/** XState's own `transition()` builds such an actor anew for each call. It is never started, so it keeps nothing. */
function scopeOf(machine: AnyStateMachine): AnyActorScope {
  const known = scopes.get(machine);
  if (known) return known;
  const self = createActor(machine);
  const nothing = () => {};
  const unused = {
    logger: nothing,
    defer: nothing,
    emit: nothing,
    stopChild: nothing,
    actionExecutor: nothing,
  };
  const scope = { ...unused, self, system: self.system, id: self.id, sessionId: self.sessionId };
  scopes.set(machine, scope);
  return scope;
}

/** What one event does to an actor. Pure; it throws if the chart does. */
export function step(chart: Chart, current: ActorState, event: { type: string }, at: number): Step {
  let { timers } = current;
  if (isTimer(event)) {
    // A timer is told from an earlier one of the same name by its due time.
    timers = timers.filter((timer) => timer.type !== event.type || timer.due !== event.due);
    if (timers.length === current.timers.length) return { type: 'repeat' };
  }

  const before = chart.machine.resolveState({ value: current.state, context: current.context });
  const effects: unknown[] = [];
  const scope = { ...scopeOf(chart.machine), actionExecutor: (effect: unknown) => void effects.push(effect) };
  const microsteps = chart.machine.microstep(before, { ...event, at }, scope);
  const after = microsteps.at(-1) ?? before;
  if (after === before && effects.length === 0 && !isTimer(event) && !before.can({ ...event, at })) {
    return { type: 'refused', reason: `This ${chart.kind} cannot handle "${event.type}" now.` };
  }

  const sends: Send[] = [];
  for (const effect of effects as Effect[]) {
    if (effect.type === 'refuse') return { type: 'refused', reason: effect.params.reason };
    if (effect.type === 'send') sends.push(effect.params);
    if (effect.type === 'xstate.cancel') timers = timers.filter(({ type }) => type !== effect.params.sendId);
    if (effect.type === 'xstate.raise' && effect.params.delay !== undefined) {
      timers = [...timers, { type: effect.params.event.type, due: at + effect.params.delay }];
    }
  }

  const next: ActorState = { state: after.value as ActorState['state'], context: after.context, timers };
  const unchanged = sends.length === 0 && isDeepStrictEqual(next, current);
  const via = microsteps.slice(0, -1).map((passed) => passed.value as StateValue);
  return unchanged ? { type: 'repeat' } : { type: 'accepted', next, sends, ...(via.length > 0 && { via }) };
}
