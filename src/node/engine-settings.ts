import { z } from 'zod';
import { ProfileName } from '../protocol/ids.ts';

/** What the owner decides about engines and profiles. */
export const EngineSettings = z.object({
  defaultProfile: ProfileName.nullable().default(null),
  /** The scripted agent is offered as an engine. */
  scripted: z.boolean().default(false),
  /** ACP agents, each with a profile of the same name. */
  engines: z
    .array(z.strictObject({ name: ProfileName, command: z.string().min(1), args: z.array(z.string()) }))
    .default([]),
});
