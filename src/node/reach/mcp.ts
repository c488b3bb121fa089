// The owner's MCP servers run outside the sandbox, so their secrets stay out of it.

import { once } from 'node:events';
import http, { type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream/promises';
import type { Owner } from '../../engines/engine.ts';
import { isSameSecret } from '../../system/secret.ts';
import type { McpServer } from '../reach-settings.ts';
import { serveCommand } from './mcp-command.ts';

/** Besides its secrets, all that a server's command gets of the node's environment. */
const INHERITED = ['PATH', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'TMPDIR'];
const PASSED_HEADER = /^(accept|content-(type|length|encoding)|last-event-id|mcp-.*)$/;

interface Served {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close?(): void;
}

const passed = ({ headers }: IncomingMessage) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => PASSED_HEADER.test(name)));

const serveUrl = (url: string, token: string | null): Served => ({
  async answer(request, response) {
    const headers = { ...passed(request), ...(token !== null && { authorization: `Bearer ${token}` }) };
    const outgoing = (url.startsWith('https:') ? https : http).request(url, {
      method: request.method,
      headers,
    });
    outgoing.on('error', () => {});
    response.once('close', () => outgoing.destroy());
    const [reply] = (await once(request.pipe(outgoing), 'response')) as [IncomingMessage];
    response.writeHead(reply.statusCode ?? 502, passed(reply)).flushHeaders();
    await pipeline(reply, response);
  },
});

/** Starts nothing until the session asks. `secret` throws for one that is not set. */
export async function serveMcp(
  server: McpServer,
  owner: Owner,
  secret: (name: string) => Promise<string>,
): Promise<Served> {
  if ('url' in server)
    return serveUrl(server.url, server.secret === null ? null : await secret(server.secret));
  const env: NodeJS.ProcessEnv = { HOME: owner.home };
  for (const name of INHERITED) env[name] = owner.env[name];
  for (const name of server.secrets) env[name] = await secret(name);
  // Never in the workspace, where `npx` would run what a session wrote.
  return serveCommand({ command: server.command, cwd: owner.home, env });
}

export const pathOfServer = (name: string): string => `/servers/${name}`;

/** Answers for these servers to whoever holds `token`, and leaves other requests to `rest`. */
export const routeServers =
  (servers: ReadonlyMap<string, Served>, token: string, rest?: RequestListener): RequestListener =>
  (request, response) => {
    const [, server] = [...servers].find(([name]) => request.url === pathOfServer(name)) ?? [];
    if (!server) return rest ? rest(request, response) : void response.writeHead(404).end();
    if (!isSameSecret(request.headers.authorization ?? '', `Bearer ${token}`))
      return void response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    server.answer(request, response).catch(({ code }: NodeJS.ErrnoException) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The MCP server could not be reached: ${code}.\n`);
    });
  };
