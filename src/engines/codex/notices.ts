import { z } from 'zod';

const Text = z.string().catch('');

const Item = z.object({
  id: z.string(),
  type: z.string(),
  clientId: Text,
  text: Text,
  command: Text,
  commandActions: z.array(z.object({ command: Text })).catch([]),
  tool: Text,
  changes: z.array(z.object({ path: z.string() })).catch([]),
});
export type Item = z.infer<typeof Item>;

const Turn = z.object({
  id: z.string(),
  status: Text,
  // A turn's end that was skipped for its shape would leave the session waiting.
  error: z.object({ message: Text, codexErrorInfo: z.unknown().optional() }).nullish().catch(null),
});
export type Turn = z.infer<typeof Turn>;

const notice = <const Method extends string, Shape extends z.ZodRawShape>(methods: Method[], shape: Shape) =>
  z.object({ method: z.literal(methods), params: z.object({ threadId: z.string(), ...shape }) });

/** What the driver reads of Codex's notifications. All else is skipped. */
export const Notice = z.discriminatedUnion('method', [
  notice(['item/started', 'item/completed'], { item: Item }),
  notice(['item/agentMessage/delta', 'item/reasoning/summaryTextDelta', 'item/reasoning/textDelta'], {
    delta: z.string(),
  }),
  notice(['turn/plan/updated'], { plan: z.array(z.object({ step: z.string(), status: z.string() })) }),
  notice(['turn/completed'], { turn: Turn }),
]);
export type Notice = z.infer<typeof Notice>;
