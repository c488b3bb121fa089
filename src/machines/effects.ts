import { type EventObject, enqueueActions, type MachineContext } from 'xstate';
import type { ActorEvent, Purge } from '../protocol/events.ts';
import { BLOBS_ADDRESS } from '../protocol/ids.ts';

export interface Letter {
  to: string;
  event: ActorEvent | Purge;
}

/** A new context, and what has to be sent because of it. */
export interface Change<Context> {
  context: Context;
  letters: Letter[];
}

export const purge = (owner: string): Letter => ({ to: BLOBS_ADDRESS, event: { type: 'purge', owner } });

/** The actions that a chart names and the runtime carries out, after the step is stored. */
export const effects = {
  send: (_: unknown, _letter: Letter): void => {},
  /** The step changes nothing, and its sender is given the reason. */
  refuse: (_: unknown, _refusal: { reason: string }): void => {},
  /** The event is late or a repeat, which is not its sender's fault. */
  ignore: (): void => {},
};

export const ignored = { actions: 'ignore' } as const;

export const refused = (reason: string) => ({ actions: { type: 'refuse', params: { reason } } }) as const;

export type Effect =
  | { type: 'send'; params: Letter }
  | { type: 'refuse'; params: { reason: string } }
  | { type: 'ignore'; params: undefined };

/** Makes an action of a pure rule. The chart says which event the rule gets. */
export const applying =
  <Context extends MachineContext, Event extends EventObject>() =>
  <Given>(rule: (context: Context, event: Given) => Change<Context>) =>
    enqueueActions<Context, Event, undefined, Event, never, Effect, never, never, never>(
      ({ context, event, enqueue }) => {
        const changed = rule(context, event as unknown as Given);
        enqueue.assign(changed.context);
        for (const params of changed.letters) enqueue({ type: 'send', params });
      },
    );
