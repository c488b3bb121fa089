import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createProxy, type ProxyOptions } from '../../src/sandbox/proxy.ts';
import { publicOnly, type Routing } from '../../src/system/outbound.ts';
import { loopbackServer } from './tools.ts';

const origin = 'http://node.test:1';
const answers = (...addresses: string[]) =>
  vi.fn<Routing['resolve']>(async () => addresses.map((address) => ({ address, family: 4 })));
const lenient = (): Routing => ({ resolve: answers('127.0.0.1'), whyRefused: () => undefined });

async function listen(accept: (socket: net.Socket) => void): Promise<number> {
  const server = net.createServer({ allowHalfOpen: true }, accept).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return (server.address() as net.AddressInfo).port;
}

async function startProxy(options: Partial<ProxyOptions> = {}) {
  const proxy = createProxy({ origin, routing: lenient(), ...options });
  onTestFinished(() => proxy.close());
  const port = await listen((socket) => proxy.accept(socket));
  function send(line: string, rest = '\r\n') {
    const socket = net.connect(port, '127.0.0.1');
    socket.write(`${line} HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n${rest}`);
    return socket;
  }
  return { proxy, send, ask: (line: string, rest?: string) => text(send(line, rest)) };
}

it('gives requests for the origin, in either form, to the node', async () => {
  const { ask } = await startProxy({ serve: (request, response) => response.end(`served ${request.url}`) });
  expect(await ask('GET /mcp?a=1')).toContain('served /mcp?a=1');
  expect(await ask(`GET ${origin}/mcp?a=1`)).toContain('served /mcp?a=1');
  expect(await (await startProxy()).ask('GET /mcp')).toMatch(/^HTTP\/1.1 404/);
});

it("forwards plain HTTP with its body, without the proxy's own headers", async () => {
  let seen;
  const { port } = await loopbackServer(async (request, response) => {
    seen = { url: request.url, headers: request.headers, body: await text(request) };
    response.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] }).end('made');
  });
  const { ask } = await startProxy();
  const rest =
    'Proxy-Authorization: x\r\nX-Kept: 1\r\nConstructor: x\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nbody\r\n0\r\n\r\n';
  expect(await ask(`POST http://site.test:${port}/a?b`, rest)).toMatch(/^HTTP\/1.1 201.*a=1.*b=2.*made/s);
  expect(seen).toMatchObject({
    url: '/a?b',
    body: 'body',
    headers: { host: `site.test:${port}`, 'x-kept': '1' },
  });
  expect(seen).not.toHaveProperty('headers.proxy-authorization');
});

it('tunnels early bytes, and an answer that comes after the client has finished', async () => {
  const port = await listen((socket) => {
    let heard = '';
    socket.on('data', (chunk) => (heard += chunk.toString())).on('end', () => socket.end(`heard ${heard}`));
  });
  const { send } = await startProxy();
  expect(await text(send(`CONNECT site.test:${port}`, '\r\nearly ').end('late'))).toMatch(
    /200.*heard early late$/s,
  );
});

it('resolves once, and connects only to an address that passed', async () => {
  const { port } = await loopbackServer((_request, response) => response.end('reached'));
  const resolve = answers('127.0.0.1', '127.0.0.2');
  const other = net.createServer((socket) => socket.resume().end('HTTP/1.1 200 OK\r\n\r\nsecond'));
  await once(other.listen(port, '127.0.0.2'), 'listening');
  onTestFinished(() => void other.close());
  const refusing = (refused: string) =>
    startProxy({ routing: { resolve, whyRefused: (address) => (address === refused ? 'no' : undefined) } });
  expect(await (await refusing('127.0.0.1')).ask(`GET http://site.test:${port}/`)).toContain('second');
  expect(resolve).toHaveBeenCalledOnce();
  expect(await (await refusing('none')).ask(`GET http://site.test:${port}/`)).toContain('reached');
});

it.each(['127.0.0.1', 'site.test', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
  'refuses a server on this computer, written as %s',
  async (host) => {
    const { server, port } = await loopbackServer((_request, response) => response.end('reached'));
    const [connected, onRefused] = [vi.fn<() => void>(), vi.fn<() => void>()];
    server.on('connection', connected);
    const { ask } = await startProxy({
      routing: { ...publicOnly, resolve: answers('127.0.0.1') },
      onRefused,
    });
    expect(await ask(`GET http://${host}:${port}/`)).toMatch(/^HTTP\/1.1 403.*loopback/s);
    expect(await ask(`CONNECT ${host}:${port}`)).toMatch(/^HTTP\/1.1 403.*loopback/s);
    expect(onRefused).toHaveBeenCalledTimes(2);
    expect(connected).not.toHaveBeenCalled();
  },
);

it.each(['CONNECT site.test', 'CONNECT site.test:99999', 'GET ftp://site.test/', 'OPTIONS *'])(
  'answers "%s" with 400',
  async (line) => {
    const { ask } = await startProxy({ routing: { ...publicOnly, resolve: answers() } });
    expect(await ask(line)).toMatch(/^HTTP\/1.1 400/);
  },
);

it('answers 502 when a name does not resolve', async () => {
  const { ask } = await startProxy({
    routing: { ...publicOnly, resolve: () => Promise.reject(new Error('unknown')) },
  });
  expect(await ask('CONNECT site.test:443')).toMatch(/^HTTP\/1.1 502.*site.test:443.*unknown/s);
});

it.each([
  '',
  'nonsense',
  'HTTP/1.1 099 Odd\r\n\r\n',
  'HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
])('answers 502 when a server says %j', async (reply) => {
  const port = await listen((socket) => socket.once('data', () => socket.end(reply)));
  expect(await (await startProxy()).ask(`GET http://site.test:${port}/`)).toMatch(
    /^HTTP\/1.1 502.*Could not reach/s,
  );
});

it.each(['CONNECT site.test:PORT', 'GET http://site.test:PORT/'])(
  'ends the far side of "%s" on closing',
  async (line) => {
    const { server, port } = await loopbackServer(() => {});
    const { proxy, send } = await startProxy();
    send(line.replace('PORT', String(port)))
      .on('error', () => {})
      .resume();
    const [far] = await once(server, 'connection');
    proxy.close();
    await expect.poll(() => far.destroyed, { timeout: 30_000 }).toBe(true);
  },
);
