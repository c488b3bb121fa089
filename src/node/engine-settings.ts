import { z } from 'zod';
import { API_NAMES } from '../engines/model/apis.ts';
import { ProfileName } from '../protocol/ids.ts';

const Address = z
  .string()
  .trim()
  .refine((text) => /^https?:$/.test(URL.parse(text)?.protocol ?? ''), {
    error: 'An address starts with http:// or https://.',
    abort: true,
  })
  .refine((text) => {
    const { username, password, search, hash } = new URL(text);
    return !(username || password || search || hash);
  }, 'An address has no password and no query. A key belongs in `muster node key set`.');

/** One of the owner's own profiles. */
export const OwnProfile = z.strictObject({
  name: ProfileName,
  engine: ProfileName,
  model: z
    .string()
    .trim()
    .regex(/^[^\s{}-][^\s{}]{0,199}$/, "A model's name is one word of up to 200 characters.")
    .optional(),
  effort: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z][a-z-]{0,30}$/, 'An effort is a word such as low or high.')
    .optional(),
  /** In place of the engine's own sign-in. `key` names one of this computer's keys. */
  endpoint: z
    .strictObject({ api: z.enum(API_NAMES), url: Address.optional(), key: z.string().trim().optional() })
    .optional(),
});
export type OwnProfile = z.infer<typeof OwnProfile>;

/** What the owner decides about engines and profiles. */
export const EngineSettings = z.object({
  defaultProfile: ProfileName.nullable().default(null),
  /** The scripted agent is offered as an engine. */
  scripted: z.boolean().default(false),
  /** ACP agents, each with a profile of the same name. */
  engines: z
    .array(z.strictObject({ name: ProfileName, command: z.string().min(1), args: z.array(z.string()) }))
    .default([]),
  profiles: z.array(OwnProfile).default([]),
  profilesOff: z.array(ProfileName).default([]),
  /** The engines whose sign-in sessions may read, where it cannot be hidden. */
  exposed: z.array(ProfileName).default([]),
});
export type EngineSettings = z.infer<typeof EngineSettings>;
