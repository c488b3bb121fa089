// Fields of an engine's or an API's message that must not cost the whole message if their shape changes.

import { z } from 'zod';

export const Count = z.int().nonnegative().catch(0);

export const optional = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);
