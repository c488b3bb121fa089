import { execFile } from 'node:child_process';
import { once } from 'node:events';
import net, { type AddressInfo, type Socket } from 'node:net';
import { coalesce } from '../../system/coalesce.ts';

/** Keeps one session from using up the node's file descriptors. */
const MAX_CONNECTIONS = 512;
const LSOF_TIMEOUT_MS = 30_000;

/** A loopback port of this computer, on which the node listens for one session. */
export interface Port {
  number: number;
  close(): void;
}

interface Gate {
  /** Those of the processes that are the session's. */
  owns(pids: readonly number[]): Promise<number[]>;
  accept(socket: Socket): void;
}

/** The processes that have connected to the port, each with the address that it has connected from. */
function callersOf(lsof: string, port: number): Promise<{ pid: number; from: string }[]> {
  const args = ['-bwnP', '-Fpn', `-i4TCP:${port}`];
  return new Promise((resolve) => {
    // It also fails when it finds nothing.
    execFile(lsof, args, { timeout: LSOF_TIMEOUT_MS, env: {} }, (_, listing) => {
      const callers = listing
        .split(/^p/m)
        .flatMap((lines) =>
          [...lines.matchAll(/^n(.+)->127\.0\.0\.1:(\d+)$/gm)]
            .filter(([, , to]) => Number(to) === port)
            .map(([, from = '']) => ({ pid: parseInt(lines), from })),
        );
      resolve(callers);
    });
  });
}

/**
 * The profile keeps other sessions from the port, but not this computer's other programs and users, who would
 * get the model on the owner's sign-in. So a connection is read only once it is traced to the session.
 */
export async function openPort(lsof: string, gate: Gate): Promise<Port> {
  const waiting: Socket[] = [];
  const server = net.createServer({ pauseOnConnect: true });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;

  const admit = coalesce(async () => {
    const sockets = waiting.splice(0);
    const callers = await callersOf(lsof, port).catch(() => []);
    const own = await gate.owns([...new Set(callers.map(({ pid }) => pid))]);
    const known = new Set(callers.filter(({ pid }) => own.includes(pid)).map(({ from }) => from));
    for (const socket of sockets) {
      if (server.listening && known.has(`${socket.remoteAddress}:${socket.remotePort}`)) {
        gate.accept(socket);
        socket.resume();
      } else socket.destroy();
    }
  });
  server.on('connection', (socket) => {
    waiting.push(socket.on('error', () => socket.destroy()));
    void admit();
  });
  // A failed accept loses one connection, and the listener goes on.
  server.on('error', () => {});

  return { number: port, close: () => void server.close() };
}
