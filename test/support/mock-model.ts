import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface ModelRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  /** The body as it was sent, for asking what the model was told. */
  text: string;
  body: { model?: string; tools?: { name: string }[]; messages?: { role: string; content: unknown }[] };
}

/** One message of the model. With `tool` it calls that tool, and the engine asks again with the outcome. */
export interface Message {
  thinking?: string;
  text?: string;
  tool?: { name: string; input: object };
  stopReason?: string;
}

export interface ApiError {
  status: number;
  type?: string;
  message?: string;
  headers?: Record<string, string>;
}

export type Reply = string | Message | ApiError;
/** Answers one request. A promise, or a function that returns one, holds the answer back. */
export type Step = Reply | Promise<Reply> | ((request: ModelRequest) => Reply | Promise<Reply>);

export const callTool = (name: string, input: object): Message => ({ tool: { name, input } });
export const bash = (command: string): Message => callTool('Bash', { command });
export const milestone = (text: string): Message => callTool('mcp__muster__milestone', { text });

/** What every message of the mock is said to have cost. */
export const TOKENS = { input: 100, output: 20 };

export type MockModel = Awaited<ReturnType<typeof startMockModel>>;

/** Anthropic's Messages API on loopback. It answers from a script, and with an error once that is used up. */
export async function startMockModel(...script: Step[]) {
  /** The requests for a message. */
  const requests: ModelRequest[] = [];
  /** Requests for any other path, which get a 404. */
  const others: ModelRequest[] = [];

  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming).catch(() => '');
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, text: sent, body: {} };
    if (method !== 'POST' || !/\/v1\/messages(\?|$)/.test(url) || !sent) {
      others.push(request);
      return refuse(response, { status: 404, type: 'not_found_error' });
    }
    request.body = JSON.parse(sent);
    const number = requests.push(request);
    const step = script.shift() ?? { status: 400, message: 'The script of the mock model is used up.' };
    const reply = await (typeof step === 'function' ? step(request) : step);
    if (typeof reply === 'object' && 'status' in reply) refuse(response, reply);
    else stream(response, typeof reply === 'string' ? { text: reply } : reply, request, number);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    others,
    script: (...steps: Step[]) => void script.push(...steps),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The outcome of the last tool call that a request reports, as text. */
export function lastToolResult(request: ModelRequest): string {
  const blocks = (request.body.messages ?? []).flatMap(({ content }) =>
    Array.isArray(content) ? content : [],
  );
  const { content } = blocks.findLast((block) => block.type === 'tool_result');
  return typeof content === 'string' ? content : content.map((part: { text?: string }) => part.text).join('');
}

function refuse(response: ServerResponse, error: ApiError) {
  const { status, type = 'invalid_request_error', message = type, headers } = error;
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { type, message } }));
}

function stream(response: ServerResponse, message: Message, request: ModelRequest, number: number) {
  const send = (type: string, data = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  let index = 0;
  const block = (start: object, ...deltas: object[]) => {
    send('content_block_start', { index, content_block: start });
    for (const delta of deltas) send('content_block_delta', { index, delta });
    send('content_block_stop', { index: index++ });
  };
  const { thinking, text, tool, stopReason = tool ? 'tool_use' : 'end_turn' } = message;
  const id = `${number}_${crypto.randomUUID().slice(0, 8)}`;

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: request.body.model,
      content: [],
      usage: { input_tokens: TOKENS.input, output_tokens: 0 },
    },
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
  send('message_delta', { delta: { stop_reason: stopReason }, usage: { output_tokens: TOKENS.output } });
  send('message_stop');
  response.end();
}
