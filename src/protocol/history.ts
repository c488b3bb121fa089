// What the inspector shows of an actor.

import type { StateValue } from 'xstate';
import { z } from 'zod';

const State = z
  .union([z.string(), z.record(z.string(), z.unknown())])
  .describe('An XState state value') as z.ZodType<StateValue>;

export const ActorStep = z.object({
  position: z.int(),
  at: z.string(),
  actor: z.string(),
  from: z.string().describe('An actor, `node.<agent>`, `account.<handle>`, `clock` or `hub`'),
  event: z.string(),
  detail: z.string().nullable().describe('What the event said, in a few words'),
  state: State,
  left: z.array(State).describe('The state before, then those passed through. Empty if it stayed'),
  lease: z.object({ holder: z.string().describe('`node.<agent>`'), epoch: z.int() }).nullable(),
  sends: z.array(z.object({ to: z.string(), event: z.string() })),
  unlistedSends: z.int().describe('A channel can wake very many tasks at once'),
});
export type ActorStep = z.infer<typeof ActorStep>;

export const ActorHistory = z.object({
  channel: z.string().nullable().describe('Null for an agent'),
  actors: z
    .array(z.object({ address: z.string(), title: z.string(), state: State }))
    .describe('A task and its shares, or one channel or agent, as they are now'),
  steps: z.array(ActorStep).describe('Oldest first'),
  names: z.record(z.string(), z.string()).describe('For the agents and nodes that the steps name'),
  more: z.boolean().describe('Whether there are earlier steps or, with `after`, later ones'),
});
export type ActorHistory = z.infer<typeof ActorHistory>;

export const Demo = z.object({
  suggestion: z.string().describe('A message whose task lasts long enough to be cut off'),
  agents: z.array(z.object({ agent: z.string(), displayName: z.string(), connected: z.boolean() })),
});
export type Demo = z.infer<typeof Demo>;
