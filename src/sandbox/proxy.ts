import { once } from 'node:events';
import http from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { type Endpoint, findRoute, type Routing } from '../system/outbound.ts';
import type { Confinement } from './sandbox.ts';

export interface ProxyOptions extends Pick<Confinement, 'serve' | 'onRefused' | 'hosts'> {
  origin: string;
  routing: Routing;
}

/** A session's only way out of its network. */
interface SessionProxy {
  accept(socket: Socket): void;
  /** Joins a connection to one host, for a program that knows nothing of proxies. */
  relay(socket: Socket, to: Endpoint): void;
  close(): void;
}

interface Denial {
  status: number;
  text: string;
}

const HOP_HEADERS = [
  'connection',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'upgrade',
];
const BAD_TARGET: Denial = { status: 400, text: 'The proxy takes an http:// address, or CONNECT host:port.' };

function endToEnd(message: http.IncomingMessage): http.IncomingHttpHeaders {
  const named = (message.headers.connection ?? '').toLowerCase().split(/\s*,\s*/);
  const dropped = new Set([...HOP_HEADERS, ...named]);
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !dropped.has(name)));
}

function deny(response: http.ServerResponse, { status, text }: Denial): void {
  if (response.headersSent) return;
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}

function denyTunnel(client: Duplex, { status, text }: Denial): void {
  client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${text}\n`);
  client.resume();
}

function join(client: Duplex, upstream: Socket): void {
  upstream.on('error', () => client.destroy());
  client.pipe(upstream).pipe(client);
}

const unreachable = (target: string, error: unknown): Denial => ({
  status: 502,
  text: `Could not reach ${target}: ${(error as NodeJS.ErrnoException).code ?? String(error)}.`,
});

export function createProxy({ origin, routing, serve, onRefused, hosts }: ProxyOptions): SessionProxy {
  const clients = new Set<Socket>();
  const server = http.createServer(answer).on('connect', (request, client, head) => {
    void tunnel(request.url ?? '', client, head);
  });
  // Only the session can connect, and a timeout could close a connection just as it is reused.
  server.keepAliveTimeout = 0;

  function adopt(socket: Socket): void {
    clients.add(socket);
    socket.allowHalfOpen = true;
    socket.setNoDelay();
    socket.on('error', () => socket.destroy()).once('close', () => clients.delete(socket));
  }

  function accept(socket: Socket): void {
    adopt(socket);
    server.emit('connection', socket);
  }

  function relay(client: Socket, { host, port }: Endpoint): void {
    adopt(client);
    void dial({ hostname: host, port: String(port) }, client).then((upstream) =>
      'status' in upstream ? client.destroy() : join(client, upstream),
    );
  }

  function answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (!request.url?.startsWith('/')) {
      const url = URL.parse(request.url ?? '');
      if (url?.protocol !== 'http:') return deny(response, BAD_TARGET);
      if (url.origin !== origin) {
        forward(url, request, response).catch((error: unknown) =>
          deny(response, unreachable(url.host, error)),
        );
        return;
      }
      request.url = url.pathname + url.search;
    }
    if (serve) serve(request, response);
    else deny(response, { status: 404, text: 'The node serves nothing to this session.' });
  }

  /** The connection lasts no longer than `user`, the client or response that it is made for. */
  async function dial(
    url: Pick<URL, 'hostname' | 'port'>,
    user: Duplex | http.ServerResponse,
  ): Promise<Socket | Denial> {
    const port = Number(url.port || 80);
    const target = `${url.hostname}:${port}`;
    const gone = new AbortController();
    user.once('close', () => gone.abort());
    try {
      const route = await findRoute(url.hostname.replace(/^\[|\]$/g, ''), port, routing, hosts);
      gone.signal.throwIfAborted();
      if (!route.allowed) {
        onRefused?.(target, route.reason);
        return { status: 403, text: `The sandbox refused ${target}: ${route.reason}.` };
      }
      const socket = route.connect().on('error', () => socket.destroy());
      user.once('close', () => socket.destroy());
      await once(socket, 'connect', { signal: gone.signal });
      return socket;
    } catch (error) {
      return unreachable(target, error);
    }
  }

  async function forward(url: URL, request: http.IncomingMessage, response: http.ServerResponse) {
    const upstream = await dial(url, response);
    if ('status' in upstream) return deny(response, upstream);
    const outgoing = http.request({
      createConnection: () => upstream,
      method: request.method,
      path: url.pathname + url.search,
      headers: { ...endToEnd(request), host: url.host },
    });
    outgoing.on('error', (error) => deny(response, unreachable(url.host, error)));
    outgoing.on('upgrade', () => deny(response, unreachable(url.host, 'it switched protocols')));
    const [reply] = (await once(request.pipe(outgoing), 'response')) as [http.IncomingMessage];
    const { 'transfer-encoding': _framing, ...headers } = endToEnd(reply);
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, headers), () => upstream.destroy());
  }

  async function tunnel(authority: string, client: Duplex, head: Buffer) {
    const url = /^[^/@?#\\]+:\d+$/.test(authority) ? URL.parse(`http://${authority}`) : null;
    if (!url) return denyTunnel(client, BAD_TARGET);
    const upstream = await dial(url, client);
    if ('status' in upstream) return denyTunnel(client, upstream);
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    upstream.write(head);
    join(client, upstream);
  }

  return { accept, relay, close: () => clients.forEach((socket) => socket.destroy()) };
}
