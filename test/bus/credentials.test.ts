import { connect, jwtAuthenticator, type NatsConnection } from '@nats-io/transport-node';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { agentJwt, createBusKeys, createNodeKey } from '../../src/bus/credentials.ts';
import type { HubBus } from '../../src/bus/hub-side.ts';
import { openNodeDoor, type UplinkHandlers } from '../../src/bus/node-door.ts';
import { down, up } from '../../src/bus/subjects.ts';
import { startBus } from '../support/cluster.ts';
import { until } from '../support/processes.ts';

const BYE = JSON.stringify({ boot: 'boot00000001', position: 0 });

let bus: Awaited<ReturnType<typeof startBus>>;
let hub: HubBus;
beforeEach(async () => void (hub = await (bus = await startBus()).connect()));

async function connectAgent(
  agent: string,
  { keys = bus.keys, seed }: { keys?: typeof bus.keys; seed?: Uint8Array } = {},
) {
  const key = createNodeKey();
  const connection = await connect({
    servers: bus.server.url,
    authenticator: jwtAuthenticator(await agentJwt(keys, agent, key.publicKey), seed ?? key.seed),
    inboxPrefix: down(agent, 'inbox'),
  });
  onTestFinished(() => connection.close());
  return connection;
}

/** The subjects of what arrives. */
async function listen(connection: NatsConnection, subject: string): Promise<string[]> {
  const heard: string[] = [];
  connection.subscribe(subject, {
    callback: (error, message) => void heard.push(error?.message ?? message.subject),
  });
  await connection.flush();
  return heard;
}

async function serveBye(bye: (agent: string) => Promise<object>): Promise<void> {
  openNodeDoor(hub.connection).serve({ bye } as UplinkHandlers);
  await hub.connection.flush();
}

it("lets in only a key that this bus's hub has signed, and only its holder", async () => {
  await expect(connect({ servers: bus.server.url })).rejects.toThrow(/Authorization/i);
  await expect(connectAgent('laptop', { keys: await createBusKeys() })).rejects.toThrow(/Authorization/i);
  await expect(connectAgent('laptop', { seed: createNodeKey().seed })).rejects.toThrow(/Authorization/i);
  expect((await connectAgent('laptop')).isClosed()).toBe(false);
});

it('lets an agent publish on its own subjects alone', async () => {
  const laptop = await connectAgent('laptop');
  const [atHub, atDesktop] = [
    await listen(hub.connection, '>'),
    await listen(await connectAgent('desktop'), down('desktop', '>')),
  ];
  const foreign = [
    up('desktop', 'act'),
    down('desktop', 'wanted'),
    'actor.task.t1',
    'log.chat.general',
    'blob.task.t1.x',
  ];
  for (const subject of [...foreign, up('laptop', 'last')]) laptop.publish(subject, '{}');
  await until('its own message', () => atHub.length);
  expect(atHub).toEqual([up('laptop', 'last')]);

  // The same messages do arrive from one who has the right.
  for (const subject of [...foreign, down('desktop', 'last')]) hub.connection.publish(subject, '{}');
  await until("the hub's messages", async () => atDesktop.includes(down('desktop', 'last')) && hub.log.end());
  expect(atDesktop).toEqual([down('desktop', 'wanted'), down('desktop', 'last')]);
  expect(await hub.log.end()).toBe(1);
});

it('lets an agent subscribe to its own subjects alone', async () => {
  const laptop = await connectAgent('laptop');
  for (const subject of ['>', 'down.>', 'down.*.wanted', down('desktop', '>'), 'up.>', 'log.>', '_INBOX.>']) {
    const heard = await listen(laptop, subject);
    expect(await until('the refusal', () => heard[0])).toMatch(/Permissions Violation for Subscription/);
  }
  const own = await listen(laptop, down('laptop', '>'));
  for (const agent of ['desktop', 'laptop']) hub.connection.publish(down(agent, 'wanted'));
  await until('its own message', () => own.length);
  expect(own).toEqual([down('laptop', 'wanted')]);
});

it('keeps JetStream from an agent', async () => {
  const laptop = await connectAgent('laptop');
  for (const subject of ['$JS.API.INFO', '$JS.API.STREAM.INFO.LOG', '$JS.API.STREAM.PURGE.LOG']) {
    await expect(laptop.request(subject)).rejects.toThrow(/Permissions Violation for Publish/);
    expect((await hub.connection.request(subject)).json()).not.toHaveProperty('error');
  }
});

it("answers an agent only on that agent's subjects", async () => {
  const bye = vi.fn(async (_agent: string) => ({}));
  await serveBye(bye);
  const laptop = await connectAgent('laptop');
  const atDesktop = await listen(await connectAgent('desktop'), down('desktop', '>'));
  async function askWithForeignReplies(verb: string) {
    for (const reply of [down('desktop', verb), 'log.chat.general'])
      laptop.publish(up('laptop', verb), BYE, { reply });
    await laptop.request(up('laptop', verb), BYE, { timeout: 20_000 });
  }

  await askWithForeignReplies('bye');
  expect(bye.mock.calls.map(([agent]) => agent)).toEqual(['laptop']);
  expect(await hub.log.end()).toBe(0);

  // A hub that answered blindly would write both.
  hub.connection.subscribe(up('*', 'blind'), { callback: (_, message) => void message.respond('{}') });
  await hub.connection.flush();
  await askWithForeignReplies('blind');
  await until('the blind answers', async () => atDesktop.length > 0 && hub.log.end());
  expect(atDesktop).toEqual([down('desktop', 'blind')]);
});

it('answers a malformed call, or one whose answer is too large, with a short error', async () => {
  await serveBye(async () => ({ padding: 'x'.repeat(9 * 1024 * 1024) }));
  const laptop = await connectAgent('laptop');
  const ask = async (body: string) =>
    (await laptop.request(up('laptop', 'bye'), body, { timeout: 20_000 })).json();
  expect(await ask('{')).toEqual({ error: expect.stringContaining('JSON') });
  expect(await ask('{}')).toEqual({ error: expect.stringContaining('boot') });
  expect(await ask(BYE)).toEqual({ error: expect.stringContaining('max_payload') });
});
