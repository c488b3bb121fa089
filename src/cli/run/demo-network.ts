import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { type Client, HubUnreachable } from '../../client/client.ts';
import type { Output } from '../../protocol/api.ts';

export type Cable = Awaited<ReturnType<typeof layCable>>;

/** One demo computer's way to the hub and the bus. Pulling it tells neither side, and the computer runs on. */
export async function layCable() {
  const sockets = new Set<Socket>();
  let [plugged, bus] = [true, new URL('nats://127.0.0.1')];

  const relay = createServer({ noDelay: true }, (node) => {
    if (!plugged) return void node.destroy();
    const server = connect({ host: bus.hostname, port: Number(bus.port), noDelay: true });
    for (const [from, to] of [
      [node, server],
      [server, node],
    ] as const) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => (sockets.delete(from), to.destroy()));
      from.pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  function setPlugged(now: boolean): void {
    plugged = now;
    if (!plugged) for (const socket of sockets) socket.destroy();
  }

  function viaRelay(access: Output<'connect'>): Output<'connect'> {
    bus = new URL(String(access.servers[0]));
    const near = new URL(bus);
    near.port = String((relay.address() as AddressInfo).port);
    return { ...access, servers: [near.href] };
  }

  return {
    isPlugged: () => plugged,
    setPlugged,

    /** The node's client of the hub, which sends it to the bus by way of this cable. */
    carry: (client: Client): Client => ({
      ...client,
      async call(name, input, signal) {
        if (!plugged) throw new HubUnreachable('This computer is cut off.');
        const answer = await client.call(name, input, signal);
        return name === 'connect' ? (viaRelay(answer as Output<'connect'>) as typeof answer) : answer;
      },
    }),

    close(): void {
      setPlugged(false);
      relay.close();
    },
  };
}
