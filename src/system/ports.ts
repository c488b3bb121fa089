import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';

/**
 * Loopback ports that are free now. They lie below the range that the system hands out by itself, so
 * that a program which restarts finds its port still free.
 */
export async function sparePorts(count: number): Promise<number[]> {
  const held = new Map<number, Server>();
  try {
    while (held.size < count) {
      const [port, server] = [randomInt(10_000, 32_000), createServer()];
      await once(server.listen(port, '127.0.0.1'), 'listening').then(
        () => held.set(port, server),
        (error: NodeJS.ErrnoException) => {
          if (error.code !== 'EADDRINUSE') throw error;
        },
      );
    }
    return [...held.keys()];
  } finally {
    await Promise.all([...held.values()].map((server) => once(server.close(), 'close')));
  }
}
