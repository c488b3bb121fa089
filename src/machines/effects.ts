import type { AgentEvent, ChannelEvent, TaskEvent } from '../protocol/events.ts';

export interface Letter {
  to: string;
  event: TaskEvent | ChannelEvent | AgentEvent;
}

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
