import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Server, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type { Endpoint } from '../system/outbound.ts';

/** Above the ports that the kernel hands out, and unlikely to be one that a project's tests use. */
export const PORT = 61128;
export const ORIGIN = `http://127.0.0.1:${PORT}`;

/** Keeps one session from using up the node's file descriptors. */
const MAX_CONNECTIONS = 512;
const MAKER_TIMEOUT_MS = 30_000;

/** Runs in the new network, hands its listening sockets to the node in order, and ends when told to. */
const MAKER = `
  (function listen([place, ...rest]) {
    const server = require('node:net').createServer().listen(place, () => {
      process.send(process.pid, server, () => {
        server.close();
        if (rest.length > 0) listen(rest);
      });
    });
  })(JSON.parse(process.argv[1]));
  process.on('disconnect', () => process.exit()).on('message', () => process.exit());
`;

/** `door` is the index of the door that was used, or -1 for the origin. */
type Accept = (socket: Socket, door: number) => void;

/** A network namespace with nothing but a loopback, on which the node listens. */
export interface Network {
  /** The `nsenter` arguments that lead into it. */
  entrance: string[];
  /** Gives connections to `accept` from now on. Without one they are dropped. */
  route(accept?: Accept): void;
  /** Waits a moment for the last connections to end, and tells whether they did. */
  drained(): Promise<boolean>;
  destroy(): void;
}

function hold(listeners: readonly Server[], makerPid: number): Network {
  const open = (file: string): number => fs.openSync(`/proc/${makerPid}/${file}`, 'r');
  const [user, net, counters] = [open('ns/user'), open('ns/net'), open('net/sockstat')];
  const tcpCounters = [counters, ...(fs.existsSync('/proc/net/sockstat6') ? [open('net/sockstat6')] : [])];
  let accept: Accept | undefined;
  for (const [index, listener] of listeners.entries()) {
    listener.maxConnections = Math.floor(MAX_CONNECTIONS / (index === 0 ? 1 : listeners.length - 1));
    listener.on('connection', (socket) => (accept ? accept(socket, index - 1) : socket.destroy())).unref();
    // A failed accept loses one connection, and the listener goes on.
    listener.on('error', () => {});
  }

  /** The kernel's own count, which includes connections that nobody has accepted yet. */
  function tcpSockets(): number {
    const buffer = Buffer.alloc(1024);
    return tcpCounters.reduce((sum, fd) => {
      const report = buffer.toString('ascii', 0, fs.readSync(fd, buffer, { position: 0 }));
      return sum + Number(/^TCP6?: inuse (\d+)/m.exec(report)?.[1]);
    }, 0);
  }

  return {
    // By path, so that no process inherits the descriptors.
    entrance: [
      `--user=/proc/${process.pid}/fd/${user}`,
      `--net=/proc/${process.pid}/fd/${net}`,
      '--preserve-credentials',
    ],
    route: (next) => void (accept = next),
    async drained() {
      for (let pause = 1; pause <= 64 && tcpSockets() !== 1; pause *= 2) await delay(pause);
      return tcpSockets() === 1;
    },
    destroy() {
      for (const listener of listeners) listener.close();
      for (const fd of [user, net, ...tcpCounters]) fs.closeSync(fd);
    },
  };
}

/**
 * Bubblewrap makes the namespaces, since a permission to do so is given to it by path. It must
 * not get `--dev` or `--uid`: those add a second user namespace, which would not own the network.
 * `doors` are further places on the loopback at which the node listens.
 */
export async function createNetwork(bubblewrap: string, doors: readonly Endpoint[] = []): Promise<Network> {
  const confinement = ['--unshare-user', '--unshare-net', '--cap-drop', 'ALL', '--ro-bind', '/', '/'];
  const lowPorts = doors.some(({ port }) => port < 1024) ? ['--cap-add', 'CAP_NET_BIND_SERVICE'] : [];
  const places = [{ host: '127.0.0.1', port: PORT }, ...doors];
  const command = [process.execPath, '-e', MAKER, JSON.stringify(places)];
  const maker = spawn(bubblewrap, [...confinement, ...lowPorts, '--', ...command], {
    cwd: '/',
    env: {},
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    timeout: MAKER_TIMEOUT_MS,
  });
  let network: Network | undefined;
  let failure: Error | undefined;
  const listeners: Server[] = [];
  maker.on('message', (pid, listener) => {
    if (listeners.push(listener as Server) < places.length) return;
    try {
      network = hold(listeners, Number(pid));
    } catch (error) {
      failure = error as Error;
    }
    maker.send('done', () => {});
  });
  const [complaint] = await Promise.all([text(maker.stderr!), once(maker, 'exit')]);
  if (network) return network;
  for (const listener of listeners) listener.close();
  throw failure ?? new Error(complaint.trim() || `${bubblewrap} ended without making a network`);
}
