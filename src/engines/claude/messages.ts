import { z } from 'zod';
import type { Input } from '../engine.ts';
import { Count, optional } from '../lenient.ts';

const ApiUsage = z
  .object({
    input_tokens: Count,
    cache_creation_input_tokens: Count,
    cache_read_input_tokens: Count,
    output_tokens: Count,
  })
  .transform((usage) => ({
    inputTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    outputTokens: usage.output_tokens,
  }));

const ModelUsage = z
  .object({
    inputTokens: Count,
    cacheCreationInputTokens: Count,
    cacheReadInputTokens: Count,
    outputTokens: Count,
    costUSD: z.number().nonnegative().catch(0),
    costBasis: z.string().catch(''),
  })
  .transform((usage) => ({
    inputTokens: usage.inputTokens + usage.cacheCreationInputTokens + usage.cacheReadInputTokens,
    outputTokens: usage.outputTokens,
    // For a model that it does not know, such as a local one, it guesses another's price.
    costUsd: usage.costBasis === 'unknown' ? null : usage.costUSD,
  }));

const StreamEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: ApiUsage }) }),
  z.object({ type: z.literal('message_delta'), usage: ApiUsage }),
  z.object({
    type: z.literal('content_block_delta'),
    delta: z.object({ text: z.string().optional(), thinking: z.string().optional() }),
  }),
]);
export type StreamEvent = z.infer<typeof StreamEvent>;

/** The blocks of a message that have this shape. */
const blocks = <Block>(block: z.ZodType<Block>) =>
  z.object({
    content: z.array(z.unknown()).transform((all) => all.flatMap((each) => block.safeParse(each).data ?? [])),
  });

const ToolUse = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});
export type ToolUse = z.infer<typeof ToolUse>;

const PlanChange = z.object({
  task: z.object({ id: z.string(), subject: z.string() }).optional(),
  taskId: z.string().optional(),
  statusChange: z.object({ to: z.string() }).optional(),
});
export type PlanChange = z.infer<typeof PlanChange>;

const Result = z.object({
  type: z.literal('result'),
  // A result that was skipped for its shape would leave the session waiting, so each field has a way out.
  is_error: z.boolean().catch(true),
  result: z.string().catch(''),
  errors: z.array(z.string()).catch([]),
  stop_reason: z.string().catch(''),
  api_error_status: z.number().catch(0),
  usage: ApiUsage.catch({ inputTokens: 0, outputTokens: 0 }),
  // `total_cost_usd` also holds earlier turns and, if they ended cleanly, earlier processes.
  model_usage_since_last_result: optional(z.record(z.string(), ModelUsage)),
});
export type Result = z.infer<typeof Result>;

/** What the driver reads of Claude Code's output. All else is skipped. */
export const Message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_response') }),
  z.object({
    type: z.literal('system'),
    subtype: z.enum(['init', 'api_retry']),
    session_id: z.string(),
    error_status: z.number().nullish(),
    error: z.string().nullish(),
  }),
  z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
  z.object({ type: z.literal('stream_event'), event: StreamEvent }),
  z.object({ type: z.literal('assistant'), message: blocks(ToolUse), error: z.string().nullish() }),
  z.object({
    type: z.literal('user'),
    message: blocks(z.object({ tool_use_id: z.string() })),
    tool_use_result: PlanChange.catch({}),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  Result,
]);
export type Message = z.infer<typeof Message>;

export const initialize = (appendSystemPrompt?: string) => ({
  type: 'control_request',
  request_id: 'initialize',
  request: { subtype: 'initialize', appendSystemPrompt },
});

/** Without `client_composed`, `/name` runs a command and `@path` opens that file. */
export const userMessage = (uuid: string, { text, images = [] }: Input) => ({
  type: 'user',
  uuid,
  client_composed: true,
  message: {
    role: 'user',
    content:
      images.length === 0
        ? text
        : [
            ...images.map(({ mediaType, data }) => ({
              type: 'image',
              source: { type: 'base64', media_type: mediaType, data },
            })),
            { type: 'text', text },
          ],
  },
});
