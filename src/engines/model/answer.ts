// Reads a model's answer as it passes, for what engines do not tell: each call's tokens, and how it ended.

import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { EngineFailure, Usage } from '../../protocol/session.ts';
import { Count, optional } from '../lenient.ts';

const MAX_EVENT = 32 * 1024 * 1024;
const CUT_SHORT = /^(length|max_tokens|max_output_tokens|model_context_window_exceeded)$|_call$/i;
const REFUSED = /^(refusal|content_filter|safety|recitation|blocklist|prohibited_content|spii)$/i;

const Reason = optional(z.string());

/** The names of all APIs. Each sends only its own. */
const Tokens = z
  .object({
    input_tokens: Count,
    cache_creation_input_tokens: Count,
    cache_read_input_tokens: Count,
    prompt_tokens: Count,
    promptTokenCount: Count,
    output_tokens: Count,
    completion_tokens: Count,
    candidatesTokenCount: Count,
    thoughtsTokenCount: Count,
  })
  .transform((counts) => {
    const sum = (names: RegExp) =>
      Object.entries(counts).reduce((total, [name, count]) => total + (names.test(name) ? count : 0), 0);
    return { input: sum(/input|prompt/), output: sum(/output|completion|candidates|thoughts/) };
  });

const Call = z.object({ name: z.string(), args: z.unknown().optional() });
export type Call = z.infer<typeof Call>;

const Candidate = z.object({
  finishReason: Reason,
  content: optional(z.object({ parts: z.array(z.object({ functionCall: optional(Call) })) })),
});
const Piece = z.object({
  usage: optional(Tokens),
  usageMetadata: optional(Tokens),
  delta: optional(z.object({ stop_reason: Reason })),
  choices: optional(z.array(z.object({ finish_reason: Reason }))),
  incomplete_details: optional(z.object({ reason: Reason })),
  promptFeedback: optional(z.object({ blockReason: Reason })),
  candidates: optional(z.array(Candidate)),
});
const Event = Piece.extend({ message: optional(Piece), response: optional(Piece) });

interface AnswerListener {
  /** Spent since the previous call. */
  onUsage(usage: Usage): void;
  /** A streamed answer has ended, with a failure if it is no whole answer. */
  onEnd(failure?: EngineFailure): void;
  /** A tool call in Google's API, where it comes in one piece. */
  onCall(call: Call): void;
}

function failureFor(reason: string): EngineFailure | undefined {
  if (REFUSED.test(reason)) return { kind: 'fatal', message: `The model refused to go on (${reason}).` };
  if (CUT_SHORT.test(reason) && reason !== 'function_call')
    return { kind: 'crashed', message: `The model's answer was cut short (${reason}).` };
  return undefined;
}

export function readAnswer(isStream: boolean, listener: AnswerListener) {
  const counted = { input: 0, output: 0 };
  const decoder = new TextDecoder();
  let [whole, unparsed] = ['', 0];

  function take(json: string): void {
    unparsed = 0;
    // Most events are a few words of text.
    if (!/usage|eason|functionCall/.test(json)) return;
    let event: z.infer<typeof Event>;
    try {
      event = Event.parse(JSON.parse(json));
    } catch {
      return;
    }
    const piece = event.message ?? event.response ?? event;
    const { input = 0, output = 0 } = piece.usage ?? piece.usageMetadata ?? {};
    const inputTokens = Math.max(0, input - counted.input);
    const outputTokens = Math.max(0, output - counted.output);
    counted.input += inputTokens;
    counted.output += outputTokens;
    if (inputTokens || outputTokens) listener.onUsage({ inputTokens, outputTokens, costUsd: null });
    if (!isStream) return;
    const [candidate] = piece.candidates ?? [];
    for (const { functionCall } of candidate?.content?.parts ?? [])
      if (functionCall) listener.onCall(functionCall);
    const reason =
      candidate?.finishReason ??
      piece.promptFeedback?.blockReason ??
      piece.choices?.[0]?.finish_reason ??
      piece.delta?.stop_reason ??
      piece.incomplete_details?.reason;
    if (reason) listener.onEnd(failureFor(reason));
  }

  const parser = createParser({ onEvent: ({ data }) => take(data) });
  return {
    feed(chunk: Buffer): void {
      if ((unparsed += chunk.length) > MAX_EVENT) return;
      const text = decoder.decode(chunk, { stream: true });
      if (isStream) parser.feed(text);
      else whole += text;
    },
    end: () => take(whole),
  };
}
