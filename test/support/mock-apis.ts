// One message of the mock model, in the wire format of each API.

import type { ServerResponse } from 'node:http';
import type { Message } from './mock-model.ts';

/** What every message of the mock is said to have cost. */
export const TOKENS = { input: 100, output: 20 };

type Send = (data: object) => void;
type Writer = (send: Send, message: Message, id: string, model?: string) => void;

const messages: Writer = (send, message, id, model) => {
  const { thinking, text, tool, stopReason = tool ? 'tool_use' : 'end_turn' } = message;
  let index = 0;
  const block = (start: object, ...deltas: object[]) => {
    send({ type: 'content_block_start', index, content_block: start });
    for (const delta of deltas) send({ type: 'content_block_delta', index, delta });
    send({ type: 'content_block_stop', index: index++ });
  };
  const usage = { input_tokens: TOKENS.input, output_tokens: 0 };
  send({
    type: 'message_start',
    message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  if (thinking) {
    const signature = { type: 'signature_delta', signature: 'mock' };
    block({ type: 'thinking', thinking: '' }, { type: 'thinking_delta', thinking }, signature);
  }
  if (text) block({ type: 'text', text: '' }, { type: 'text_delta', text });
  if (tool) {
    const input = { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) };
    block({ type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: {} }, input);
  }
  send({
    type: 'message_delta',
    delta: { stop_reason: stopReason },
    usage: { output_tokens: TOKENS.output },
  });
  send({ type: 'message_stop' });
};

const responses: Writer = (send, { thinking, text, tool, stopReason }, id, model) => {
  let count = 0;
  const item = (kind: object, start: object, end: object, ...events: object[]) => {
    const [output_index, item_id] = [count, `item_${id}_${count++}`];
    send({ type: 'response.output_item.added', output_index, item: { id: item_id, ...kind, ...start } });
    for (const event of events) send({ item_id, output_index, ...event });
    const done = { id: item_id, status: 'completed', ...kind, ...end };
    send({ type: 'response.output_item.done', output_index, item: done });
  };
  send({ type: 'response.created', response: { id, created_at: 1, model } });
  if (thinking) {
    item(
      { type: 'reasoning', encrypted_content: 'mock' },
      { summary: [] },
      { summary: [{ type: 'summary_text', text: thinking }] },
      { type: 'response.reasoning_summary_part.added', summary_index: 0 },
      { type: 'response.reasoning_summary_text.delta', summary_index: 0, delta: thinking },
    );
  }
  if (text) {
    const content = [{ type: 'output_text', text }];
    const delta = { type: 'response.output_text.delta', content_index: 0, delta: text };
    item({ type: 'message', role: 'assistant' }, { content: [] }, { content }, delta);
  }
  if (tool) {
    const call = { call_id: `call_${id}`, name: tool.name };
    if (typeof tool.input === 'string') item({ type: 'custom_tool_call', ...call }, { input: '' }, tool);
    else
      item({ type: 'function_call', ...call }, { arguments: '' }, { arguments: JSON.stringify(tool.input) });
  }
  const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output, total_tokens: 120 };
  if (!stopReason) send({ type: 'response.completed', response: { id, usage } });
  else
    send({
      type: 'response.incomplete',
      response: { id, usage, incomplete_details: { reason: stopReason } },
    });
};

const completions: Writer = (
  send,
  { thinking, text, tool, stopReason = tool ? 'tool_calls' : 'stop' },
  id,
) => {
  const chunk = (delta: object, end = {}) => send({ id, choices: [{ index: 0, delta, ...end }] });
  if (thinking) chunk({ reasoning_content: thinking });
  if (text) chunk({ content: text });
  if (tool) {
    const call = { name: tool.name, arguments: JSON.stringify(tool.input) };
    chunk({ tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: call }] });
  }
  chunk({}, { finish_reason: stopReason });
  send({ id, choices: [], usage: { prompt_tokens: TOKENS.input, completion_tokens: TOKENS.output } });
};

const generate: Writer = (send, { thinking, text, tool, stopReason = 'STOP' }) => {
  const candidate = (parts: unknown[], end = {}) => [{ content: { role: 'model', parts }, ...end }];
  if (thinking) send({ candidates: candidate([{ thought: true, text: thinking }]) });
  const parts = [text && { text }, tool && { functionCall: { name: tool.name, args: tool.input } }];
  send({
    candidates: candidate(parts.filter(Boolean), { finishReason: stopReason }),
    usageMetadata: { promptTokenCount: TOKENS.input, candidatesTokenCount: TOKENS.output },
  });
};

/** Google's API for subscriptions wraps its public one. */
const codeAssist: Writer = (send, ...rest) => generate((response) => send({ response }), ...rest);

const APIS: [RegExp, Writer][] = [
  [/\/v1\/messages(\?|$)/, messages],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, completions],
  [/\/v1internal:streamGenerateContent/, codeAssist],
  [/:streamGenerateContent/, generate],
];

export type Api = Writer;
export const apiOf = (url: string) => APIS.find(([path]) => path.test(url))?.[1];

export function answerIn(api: Api, response: ServerResponse, message: Message, model?: string) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send: Send = (data) =>
    response.write(
      `${'type' in data ? `event: ${String(data.type)}\n` : ''}data: ${JSON.stringify(data)}\n\n`,
    );
  api(send, message, crypto.randomUUID().slice(0, 8), model);
  response.end(api === completions ? 'data: [DONE]\n\n' : '');
}
