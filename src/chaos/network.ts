// One computer's way to the hubs and the bus, which a fault can cut.

import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { POSITION_HEADER } from '../protocol/routes.ts';

/** `silent` holds every byte back and delivers it late. `refusing` resets every connection. */
export type Condition = 'open' | 'silent' | 'refusing';

const PASSED_ON = ['authorization', 'content-type', POSITION_HEADER];

export async function openNetwork(hubs: readonly string[], bus: readonly string[]) {
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  const late: (() => void)[] = [];
  let condition: Condition = 'open';
  let turn = 0;

  async function listen(server: Server): Promise<number> {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  function carry(from: Socket, to: Socket): void {
    const pass = (deliver: () => void) => (condition === 'silent' ? late.push(deliver) : deliver());
    sockets.add(from);
    from
      .on('error', () => {})
      .on('data', (bytes) => pass(() => to.write(bytes)))
      .on('close', () => {
        sockets.delete(from);
        pass(() => to.end());
      });
  }

  const relayTo = (port: number) =>
    listen(
      createServer({ noDelay: true }, (near) => {
        if (condition === 'refusing') return void near.resetAndDestroy();
        const far = connect({ port, host: '127.0.0.1', noDelay: true });
        carry(near, far);
        carry(far, near);
      }),
    );

  const busPorts = await Promise.all(bus.map((url) => relayTo(Number(new URL(url).port))));

  /** Asks the hubs in turn, as a load balancer would, and names the relays where a hub names the bus. */
  async function balance(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(request);
    const answer = await fetch(`${hubs[turn++ % hubs.length]}${request.url}`, {
      method: request.method,
      headers: PASSED_ON.filter((name) => request.headers[name]).map((name) => [
        name,
        String(request.headers[name]),
      ]),
      body: body.length > 0 ? body : undefined,
    });
    const value = (await answer.json()) as object;
    const relayed = 'servers' in value && { servers: busPorts.map((port) => `nats://127.0.0.1:${port}`) };
    response
      .writeHead(
        answer.status,
        Object.fromEntries([...answer.headers].filter(([name]) => PASSED_ON.includes(name))),
      )
      .end(JSON.stringify({ ...value, ...relayed }));
  }

  const balancer = createHttpServer(
    (request, response) => void balance(request, response).catch(() => response.destroy()),
  );

  function set(next: Condition): void {
    condition = next;
    if (next === 'refusing') for (const socket of sockets) socket.destroy();
    if (next !== 'silent') for (const deliver of late.splice(0)) deliver();
  }

  return {
    url: `http://127.0.0.1:${await relayTo(await listen(balancer))}`,
    set,
    close(): void {
      set('refusing');
      for (const server of servers) server.close();
    },
  };
}
