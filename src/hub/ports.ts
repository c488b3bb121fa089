import { once } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Server as TlsServer } from 'node:tls';
import { isLoopback } from '../system/address.ts';

const LOOPBACK = '127.0.0.1';
const TLS_HANDSHAKE = 0x16;
const FIRST_BYTE_TIMEOUT = 30_000;
const USE_TLS =
  'HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-type: text/plain\r\n\r\n' +
  'This hub is served with TLS. Put https:// before its address.\n';

/** Where the team reaches a hub. */
export interface TeamPort {
  /** Without one, every address of this computer. */
  host?: string;
  port: number;
  /** Listens nowhere itself. There is none behind a reverse proxy. */
  tls?: TlsServer;
  pin?: string;
  /** The address for links, given the port that was taken. */
  url(port: number): string;
}

/**
 * A hub's listening sockets. The first byte tells TLS from plain HTTP, which is answered only on loopback. So
 * the hub's own home and browser keep their address, whether or not a team is served on the same port.
 */
export function createPorts(http: HttpServer, team: TeamPort | undefined) {
  const listeners: Server[] = [];
  const sockets = new Set<Socket>();
  team?.tls
    ?.on('secureConnection', (socket) => http.emit('connection', socket))
    .on('tlsClientError', (_, socket) => socket.destroy());

  function receive(socket: Socket): void {
    sockets.add(socket);
    const silence = setTimeout(() => socket.destroy(), FIRST_BYTE_TIMEOUT);
    socket.on('error', () => {});
    socket.once('close', () => {
      sockets.delete(socket);
      clearTimeout(silence);
    });
    socket.once('data', (start: Buffer) => {
      clearTimeout(silence);
      socket.pause().unshift(start);
      if (team?.tls && start[0] === TLS_HANDSHAKE) return void team.tls.emit('connection', socket);
      if (!isLoopback(socket.remoteAddress ?? '')) return void socket.end(USE_TLS, () => socket.destroy());
      http.emit('connection', socket);
      socket.resume();
    });
  }

  /** Null when the port is in use. */
  async function listen(host: string | undefined, port: number): Promise<AddressInfo | null> {
    const listener = createServer({ noDelay: true }, receive);
    try {
      await once(listener.listen({ host, port }), 'listening');
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (code === 'EADDRINUSE') return null;
      if (code === 'EACCES')
        throw new Error(`This user may not listen on port ${port}. Choose one from 1024 up.`, { cause });
      if (code === 'EADDRNOTAVAIL')
        throw new Error(`${host} is no address of this computer. For all of them: --listen :${port}`, {
          cause,
        });
      throw cause;
    }
    listeners.push(listener);
    return listener.address() as AddressInfo;
  }

  async function listenLocally(ports: number[], served: AddressInfo | null): Promise<number> {
    const covered = served && [LOOPBACK, '0.0.0.0', '::'].includes(served.address) ? served.port : null;
    for (const port of ports) {
      const taken = port === covered ? port : (await listen(LOOPBACK, port))?.port;
      if (taken) return taken;
    }
    throw new Error(`Port ${ports.join(', ')} is in use. Choose another with --port.`);
  }

  function stopListening(): void {
    for (const listener of listeners.splice(0)) listener.close();
  }

  return {
    async open(ports: number[]): Promise<{ local: string; team: string }> {
      const served = team ? await listen(team.host, team.port) : null;
      if (team && !served) throw new Error(`Port ${team.port} is in use. Choose another with --listen.`);
      const port = await listenLocally(served && ports.length === 0 ? [served.port] : ports, served);
      // The server begins to time out slow requests at this event.
      http.emit('listening');
      const local = `http://${LOOPBACK}:${port}`;
      return { local, team: team && served ? team.url(served.port) : local };
    },

    /** Connections that are open stay so. */
    stopListening,

    close(): void {
      stopListening();
      http.close().closeAllConnections();
      for (const socket of sockets) socket.destroy();
    },
  };
}
