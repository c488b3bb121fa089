import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { answerIn, type Api, apiOf } from './mock-apis.ts';

export { TOKENS } from './mock-apis.ts';

export interface ModelRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  /** The body as it was sent, for asking what the model was told. */
  text: string;
  /** The engine went away before it had its answer. */
  dropped?: boolean;
  body: { model?: string; tools?: { name: string }[]; messages?: { role: string; content: unknown }[] };
}

/** One message of the model. With `tool` it calls that tool, and the engine asks again with the outcome. */
export interface Message {
  thinking?: string;
  text?: string;
  /** Text as the input is a script for Codex's code mode. */
  tool?: { name: string; input: object | string };
  /** In the words of the API. */
  stopReason?: string;
}

export interface ApiError {
  status: number;
  type?: string;
  message?: string;
  headers?: Record<string, string>;
  /** Further fields of the error. */
  more?: object;
}

export type Reply = string | Message | ApiError;
/** Answers one request. A promise, or a function that returns one, holds the answer back. */
export type Step = Reply | Promise<Reply> | ((request: ModelRequest) => Reply | Promise<Reply>);

/** Closes the connection in place of an answer. */
export const HANG_UP: Message = {};

export const callTool = (name: string, input: object | string): Message => ({ tool: { name, input } });
export const bash = (command: string): Message => callTool('Bash', { command });
export const milestone = (text: string): Message => callTool('mcp__muster__milestone', { text });

export type MockModel = Awaited<ReturnType<typeof startMockModel>>;

/** The model APIs of Anthropic, OpenAI and Google on loopback. It answers from a script, and with an error once that is used up. */
export async function startMockModel(...script: Step[]) {
  /** The requests for a message. */
  const requests: ModelRequest[] = [];
  /** Requests for any other path, which get a 404. */
  const others: ModelRequest[] = [];

  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming).catch(() => '');
    const { method = '', url = '', headers } = incoming;
    const request: ModelRequest = { method, url, headers, text: sent, body: {} };
    const api: Api | undefined = method === 'POST' && sent ? apiOf(url) : undefined;
    if (!api) {
      others.push(request);
      if (!url.endsWith(':loadCodeAssist')) return refuse(response, { status: 404, type: 'not_found_error' });
      response.writeHead(200, { 'content-type': 'application/json' });
      return void response.end('{"currentTier":{"id":"free-tier"},"cloudaicompanionProject":"mock"}');
    }
    response.once('close', () => (request.dropped = !response.writableEnded));
    request.body = JSON.parse(sent);
    requests.push(request);
    const step = script.shift() ?? { status: 400, message: 'The script of the mock model is used up.' };
    const reply = await (typeof step === 'function' ? step(request) : step);
    if (reply === HANG_UP) response.destroy();
    else if (typeof reply === 'object' && 'status' in reply) refuse(response, reply);
    else answerIn(api, response, typeof reply === 'string' ? { text: reply } : reply, request.body.model);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    others,
    script: (...steps: Step[]) => void script.push(...steps),
    /** In place of what is left of the script. */
    rescript: (...steps: Step[]) => void script.splice(0, Infinity, ...steps),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The outcome of the last tool call that a request of Claude Code's reports, as text. */
export function lastToolResult(request: ModelRequest): string {
  const blocks = (request.body.messages ?? []).flatMap(({ content }) =>
    Array.isArray(content) ? content : [],
  );
  const { content } = blocks.findLast((block) => block.type === 'tool_result');
  return typeof content === 'string' ? content : content.map((part: { text?: string }) => part.text).join('');
}

function refuse(response: ServerResponse, error: ApiError) {
  const { status, type = 'invalid_request_error', message = type, headers, more } = error;
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { type, code: status, message, ...more } }));
}
