import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import { openPassage } from '../bus/pass-through.ts';
import { BUS_PATH } from '../protocol/routes.ts';
import { hashOf } from '../system/secret.ts';
import { tokenIn } from './authentication.ts';
import type { Services } from './services.ts';

/** Room for the bus's largest message, and for what a client sends along with it. */
const MOST_FRAME_BYTES = 32 * 1024 * 1024;

/** Some clients offer HTTP/2 with every request. It is read again without the offer. */
function decline(server: Server, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = Object.entries(request.headers)
    .filter(([name]) => name !== 'upgrade')
    .map(([name, value]) => `${name}: ${String(value)}\r\n`);
  const start = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${headers.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(start, 'latin1'), head]));
  server.emit('connection', socket);
}

/**
 * Lets a signed-in node reach NATS servers that it cannot dial itself. The WebSocket ends here and its
 * bytes go to the ordinary client port, so the servers need no setting for it, and still check who connects.
 */
export function passBusThrough(
  server: Server,
  { views, catchUp }: Services,
  servers: string[],
  ca?: string,
): void {
  /** Gives the status of a refusal. */
  async function admit(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<number | void> {
    const token = tokenIn(request.headers.authorization);
    if (token === undefined) return 401;
    if (!views.deviceAccount(hashOf(token))) await catchUp();
    if (!views.deviceAccount(hashOf(token))) return 401;

    const { WebSocketServer, createWebSocketStream } = await import('ws');
    const passage = await openPassage(servers, ca);
    if (!passage) return 502;
    const bus = passage.socket.on('error', () => socket.destroy());
    if (socket.destroyed) return void bus.destroy();
    socket.once('close', () => bus.destroy());
    const door = new WebSocketServer({ noServer: true, maxPayload: MOST_FRAME_BYTES });
    door.handleUpgrade(request, socket, head, (webSocket) => {
      const node = createWebSocketStream(webSocket);
      node.write(passage.greeting);
      pipeline(node, bus, node, () => socket.destroy());
    });
  }

  server.on('upgrade', (request, socket, head) => {
    if (request.url !== `/api${BUS_PATH}` || servers.length === 0)
      return decline(server, request, socket, head);
    socket.on('error', () => {});
    void admit(request, socket, head)
      .catch(() => 503)
      .then((status) => {
        if (!status) return;
        const refusal = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`;
        socket.end(refusal, () => socket.destroy());
      });
  });
}
