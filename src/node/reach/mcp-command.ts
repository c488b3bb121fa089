// Serves an MCP server that speaks on its standard streams over HTTP, to one session.

import { spawn } from 'node:child_process';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { endWithThisProcess } from '../../git/reaper.ts';
import { linesOf } from '../../system/lines.ts';

const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
const METHOD_NOT_FOUND = -32_601;
const INTERNAL_ERROR = -32_603;

const Message = z.looseObject({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
});
type Message = z.infer<typeof Message>;

interface ServerCommand {
  command: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

function read(text: string): Message | undefined {
  try {
    return Message.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function start({ command: [program = '', ...args], cwd, env }: ServerCommand) {
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  const forget = child.pid ? endWithThisProcess(child.pid) : () => {};
  const waiting = new Map<Message['id'], (answer: object) => void>();
  const send = (message: object) => void child.stdin.write(`${JSON.stringify(message)}\n`);
  let failure: string | undefined;
  const fail = (id: Message['id']) => ({
    jsonrpc: '2.0',
    id,
    error: { code: INTERNAL_ERROR, message: failure },
  });

  function end(why: string): void {
    if (failure !== undefined) return;
    failure = why;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing is left of it.
    }
    forget();
    for (const [id, answer] of waiting) answer(fail(id));
  }

  child.stdin.on('error', () => {});
  child.on('error', (error: NodeJS.ErrnoException) =>
    end(`The MCP server could not be started: ${error.code}.`),
  );
  child.on('close', (code) => end(`The MCP server ended with ${code}.`));
  function take(line: string): void {
    const message = read(line);
    if (message?.id === undefined) return;
    const { id, method } = message;
    // Its own questions have no way to the session.
    if (method === 'ping') send({ jsonrpc: '2.0', id, result: {} });
    else if (method)
      send({ jsonrpc: '2.0', id, error: { code: METHOD_NOT_FOUND, message: 'Not supported.' } });
    else waiting.get(id)?.(message);
  }
  async function listen(): Promise<void> {
    for await (const line of linesOf(child.stdout, 'The MCP server', 64)) take(line);
  }
  listen().catch(({ message }: Error) => end(message));

  return {
    send,
    end,
    ask: (message: Message) =>
      new Promise<object>((resolve) => {
        if (failure !== undefined) return resolve(fail(message.id));
        waiting.set(message.id, resolve);
        send(message);
      }).finally(() => waiting.delete(message.id)),
  };
}

async function messageOf(request: IncomingMessage): Promise<Message | undefined> {
  let text = '';
  for await (const piece of request.setEncoding('utf8')) {
    if ((text += String(piece)).length > MAX_REQUEST_BYTES) return undefined;
  }
  return read(text);
}

/** Each `initialize` starts the command anew, since it comes from a new run of the engine. */
export function serveCommand(command: ServerCommand) {
  let server: ReturnType<typeof start> | undefined;
  let closed = false;
  return {
    async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
      if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
      const message = await messageOf(request);
      if (message?.method === 'initialize' && !closed) {
        server?.end('The MCP server was started again.');
        server = start(command);
      }
      if (!message || !server) return void response.writeHead(400).end();
      if (message.id === undefined || message.method === undefined) {
        server.send(message);
        return void response.writeHead(202).end();
      }
      const answer = await server.ask(message);
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    },
    close(): void {
      closed = true;
      server?.end('The session has ended.');
    },
  };
}
