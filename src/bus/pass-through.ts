import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as secure } from 'node:tls';
import { readServer, trustIn } from './servers.ts';

/** A frozen server still accepts connections. */
const GREETING_TIMEOUT = 1000;
const START_PATIENCE = 20_000;

interface Passage {
  /** The server's first line, which has been read from the socket. */
  greeting: Buffer;
  socket: Socket;
}

async function greet(server: string, ca?: string): Promise<Passage> {
  const { host, port, tls } = readServer(server);
  const signal = AbortSignal.timeout(GREETING_TIMEOUT);
  let socket = connect({ host, port, noDelay: true });
  try {
    let greeting = Buffer.alloc(0);
    while (!greeting.includes('\n')) {
      await once(socket, 'readable', { signal });
      const piece = socket.read() as Buffer | null;
      if (!piece) throw new Error(`${server} hung up.`);
      greeting = Buffer.concat([greeting, piece]);
    }
    if (tls) {
      socket = secure({ socket, host, secureContext: trustIn(ca) });
      await once(socket, 'secureConnect', { signal });
    }
    return { greeting, socket };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** A connection with no rights to any of these servers that answers. Whoever gets it must authenticate. */
export async function openPassage(servers: string[], ca?: string): Promise<Passage | null> {
  const first = randomInt(servers.length);
  for (const server of [...servers.slice(first), ...servers.slice(0, first)]) {
    const passage = await greet(server, ca).catch(() => null);
    if (passage) return passage;
  }
  return null;
}

/** A cluster's servers may be starting along with its hubs. If none answers, connecting then says why. */
export async function awaitBus(servers: string[], ca?: string): Promise<void> {
  for (const end = performance.now() + START_PATIENCE; performance.now() < end; await sleep(250)) {
    const passage = await openPassage(servers, ca);
    if (passage) return void passage.socket.destroy();
  }
}
