import { z } from 'zod';

/** One case of a union that is told apart by `type`. */
export const tagged = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export type Case<Union, Type> = Extract<Union, { type: Type }>;
