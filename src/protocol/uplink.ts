// The calls that a node makes to the hubs, each on its own subject.

import { z } from 'zod';
import { Advert } from './advert.ts';
import { Context } from './context.ts';
import { Boot, LookoutAct, NodeAct } from './events.ts';
import { Address, MessageId } from './ids.ts';
import { LIMITS } from './limits.ts';
import { ChunkHash, Owner } from './prose.ts';
import { Activity } from './session.ts';
import { Wanted } from './wanted.ts';

const call = <Shape extends z.ZodRawShape, Answer extends z.ZodType>(shape: Shape, answer: Answer) => ({
  // `position` is that of the node's wanted state. No hub answers from before it.
  request: z.object({ boot: Boot, position: z.int(), ...shape }),
  answer,
});

const Presence = z.object({
  /** `rival`: another running node has this identity, and gets its work. `unknown`: say hello. */
  standing: z.enum(['current', 'rival', 'revoked', 'unknown']),
  /** Two nodes have been seen with this identity, more than once. */
  duplicated: z.boolean(),
  /** For a hello: the agent was offline until now. */
  returned: z.boolean().optional(),
  /** Left out while the node has the newest. */
  wanted: Wanted.optional(),
});
export type Presence = z.infer<typeof Presence>;

const Chunk = z.base64().max(2 * LIMITS.chunkBytes);

export const UPLINK = {
  hello: call({ revision: z.int(), advert: Advert }, Presence),
  heartbeat: call({ leases: z.array(z.object({ part: Address, epoch: z.int() })).max(1000) }, Presence),
  bye: call({}, z.object({})),
  act: call(
    { part: Address, act: z.union([NodeAct, LookoutAct]) },
    z.object({ refused: z.string().nullable(), wanted: Wanted }),
  ),
  /** Of the task, or of one of its replies. */
  context: call({ part: Address, reply: MessageId.nullable() }, Context),
  put: call({ part: Address, owner: Owner, chunk: Chunk }, z.object({ hash: ChunkHash.nullable() })),
  get: call({ part: Address, owner: Owner, hash: ChunkHash }, z.object({ chunk: Chunk.nullable() })),
};

export type Verb = keyof typeof UPLINK;
export type UplinkRequest<V extends Verb> = z.infer<(typeof UPLINK)[V]['request']>;
export type UplinkAnswer<V extends Verb> = z.infer<(typeof UPLINK)[V]['answer']>;

/** Sent without an answer, on a subject that no stream captures. */
export const LiveActivity = z.object({ part: Address, activity: z.array(Activity) });
export type LiveActivity = z.infer<typeof LiveActivity>;
